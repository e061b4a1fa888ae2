import type { Receipt, Source } from '../api/types.js';
import type { Route } from '../routing/route.js';
import { type OpenSession, traceOfAnyRun } from '../sessions/open-session.js';

/** The user's message has this place in a trace, before the first step. */
export const MESSAGE_STEP = 0;

/** The value as its source spells it. */
export function spellingOf({ value, source }: Receipt): string {
  return source?.text ?? value;
}

/** `runId` is the run that made the call. */
export function describeSource(source: Source | null, runId: string): string {
  switch (source?.kind) {
    case 'user':
      // A message that joined a run, or the result of a client tool.
      if (source.seq) return 'The user, during a run';
      return (source.run_id ?? runId) === runId ? "The user's message" : 'An earlier message';
    case 'tool_result':
      return source.run_id === runId ? "A tool's result" : "A tool's result in another run";
    case 'staff':
      return source.seq ? "Staff's edit of a call" : "Staff's reply";
    case 'knowledge':
      return 'A knowledge base';
    case 'file':
      return 'An attached file';
    case 'memory':
      return 'A memory';
    case 'system':
      return "The prompt, the user's details or the date";
    case 'schema':
      return "The tool's own description";
    case undefined:
      return 'No source';
  }
}

/** Where the value can be seen, highlighted, if its source has a page. */
export function routeToSource(receipt: Receipt, runId: string, open?: OpenSession): Route | undefined {
  const traceOf = open?.traceOf ?? traceOfAnyRun;
  const { source } = receipt;
  const find = spellingOf(receipt);
  if (source?.kind === 'user') return traceOf(source.run_id ?? runId, source.seq ?? MESSAGE_STEP, find);
  if (source?.kind === 'tool_result' || source?.kind === 'knowledge') return traceOf(source.run_id, source.seq, find);
  if (source?.kind === 'staff') return traceOf(source.run_id, source.seq ?? MESSAGE_STEP, find);
  // Nobody reads another's memories.
  const isOwnMemory = source?.kind === 'memory' && open && !open.session.read_only;
  return isOwnMemory ? { page: 'memories', id: source.memory_id, find } : undefined;
}
