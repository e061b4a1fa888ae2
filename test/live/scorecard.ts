import type { Json } from '../support/json.js';
import type { Trace } from '../support/trace.js';

type Outcome = { isRight: boolean; remark?: string } | { broken: string };

const REFUSALS = ['unknown_tool', 'invalid_arguments', 'assumed', 'ungrounded'];

const share = <T>(items: T[], holds: (item: T) => unknown): string =>
  `${items.filter(holds).length} of ${items.length}`;

/** Keeps what the server owed apart from what the model got right. */
export class Scorecard {
  readonly traces: Trace[] = [];
  private readonly outcomes = new Map<string, Outcome[]>();

  get isServerSound(): boolean {
    const outcomes = [...this.outcomes.values()].flat();
    return outcomes.length > 0 && outcomes.every((outcome) => !('broken' in outcome));
  }

  add(scenario: string, outcome: Outcome): void {
    this.outcomes.set(scenario, [...(this.outcomes.get(scenario) ?? []), outcome]);
    if ('broken' in outcome) return console.log(`FAILED  ${scenario}: ${outcome.broken}`);
    const remark = outcome.remark ? ` (${outcome.remark})` : '';
    console.log(`passed  ${scenario}; the model was ${outcome.isRight ? 'right' : 'wrong'}${remark}`);
  }

  report(model: string): string {
    const refused = this.traces.filter(({ errors }) => errors.some((error) => REFUSALS.includes(error ?? '')));
    const corrected = this.traces.filter(
      ({ run, types }) =>
        run.error?.code === 'invalid_output' || (run.output && types.filter((type) => type === 'llm_call').length > 1),
    );
    return [
      `\nThe server kept its duties in ${share([...this.outcomes.values()].flat(), (outcome) => !('broken' in outcome))} trials.`,
      `\n${model} was right in:`,
      ...[...this.outcomes].map(([name, outcomes]) => `  ${name}: ${share(outcomes, (each: Json) => each.isRight)}`),
      `\nRuns with a call that ran after a refused one: ${share(refused, hasRecovered)}`,
      `Runs whose output fitted after a correction: ${share(corrected, ({ run }) => run.output)}`,
    ].join('\n');
  }
}

function hasRecovered({ errors }: Trace): boolean {
  return errors.lastIndexOf(null) > errors.findIndex((error) => REFUSALS.includes(error ?? ''));
}
