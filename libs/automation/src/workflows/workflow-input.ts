import type { Config } from '#config';
import { invalidField, notFound } from '#core';
import type { RunOptions } from '#runs';
import { describeIssues, revived } from '#tools';

/** Gives a run's options for it. The input is stored as it came, and parsed by each execution. */
export async function acceptWorkflowInput(
  config: Config,
  name: string,
  given: unknown,
): Promise<NonNullable<RunOptions['workflow']>> {
  const workflow = config.workflow(name);
  if (!workflow) throw notFound('workflow');
  const input = await config.redaction.json(given ?? {});
  const { error } = (await workflow.input?.safeParseAsync(revived(workflow.input, input))) ?? {};
  if (error) throw invalidField('input', `${describeIssues(error, 'input')}.`);
  return { name, input };
}
