import { REFUSALS, type RefusalKind, RUN_FAILURES, TOOL_ERRORS } from '#core';
import { STATUSES } from '../../apps/api/src/http/error.filter.js';
import { code, table } from './markdown.js';

const rowsOf = (meanings: Record<string, string>): string[][] =>
  Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]);

export function errorsPage(): string {
  const refusals = Object.entries(REFUSALS).flatMap(([kind, meanings]) =>
    rowsOf(meanings)
      .filter(([, meaning]) => kind !== 'model_failed' || !Object.values(RUN_FAILURES).includes(meaning!))
      .map((row) => [String(STATUSES[kind as RefusalKind]), ...row]),
  );
  return `# Errors

Go by a \`code\`, which is stable. A \`message\` is for people, and may change.

## A request is refused

The body is \`{"error": {"status", "code", "message", "request_id", "details"}}\`. A 429 or a 503 has \`Retry-After\`. A 500 is \`internal_error\`, whose cause is in the log under that \`request_id\`, or \`hook_failed\` if one of your \`redact\` functions failed.

${table(['Status', 'Code', 'Means'], refusals)}

## A run fails

This is its status's \`error.code\`. Where a request waits for the reply, as on \`/v1\`, it is the code of a 502.

${table(['Code', 'Means'], rowsOf(RUN_FAILURES))}

## A call goes wrong

This is \`error\` in its \`tool_result\`. The model is told, and the run goes on. The result's [\`outcome\`](../concepts/guarantees.md#did-a-call-act) says whether the call had its effect.

${table(['Code', 'Means'], rowsOf(TOOL_ERRORS))}
`;
}
