import { PAYLOADS } from '../../libs/runs/src/step.schemas.js';
import { SHOWN_TO_END_USERS } from '../../libs/runs/src/view/end-user.view.js';
import { code, shapeOf, table, typeOf } from './markdown.js';

const INTRODUCTION = `# Steps

A step is \`{seq, step_type, payload, occurred_at}\`. \`GET /runs/{id}/steps\` lists a run's, and [its stream](../guides/use-the-api.md#the-stream) sends each under its type. Below is each type's payload. A field with a \`?\` may be absent, and a later release may add fields.

End users get only the fields that are marked. They also get a call's \`arguments\` and \`result\` [where those are theirs to see](../concepts/callers.md#what-end-users-see).`;

export function stepsPage(): string {
  const sections = Object.entries(PAYLOADS).map(([type, schema]) => {
    const { description, properties = {}, required = [] } = shapeOf(schema);
    const shown: readonly string[] = SHOWN_TO_END_USERS[type as keyof typeof PAYLOADS];
    const rows = Object.entries(properties).map(([field, shape]) => [
      code(required.includes(field) ? field : `${field}?`),
      isErrorCode(type, field) ? '[a code](errors.md)' : typeOf(shape),
      shown.includes(field) ? 'yes' : '',
      shape.description ?? '',
    ]);
    return `## ${code(type)}\n\n${description}\n\n${table(['Field', 'Type', 'End users', 'Meaning'], rows)}`;
  });
  return [INTRODUCTION, ...sections].join('\n\n');
}

function isErrorCode(type: string, field: string): boolean {
  return ['run_failed.code', 'tool_result.error'].includes(`${type}.${field}`);
}
