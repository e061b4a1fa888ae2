import type { Hook } from '#agent';
import { parseJson } from '#core';
import type { Citation, Ending, Step, ToolResult } from '#runs';
import type { ShownPassage } from '#tools';
import type { RunFacts } from '../run-facts.js';
import type { HookedRun } from './hooked-run.js';

/** Models also write `[a, b]`, `[ref: a]`, `[^a]` and `【a】`. */
const BRACKETS = /[[【]([^[\]【】]{1,200})[\]】]/g;

/** Gives an answer the passages that it cites, of those that a search found or a child cited, in this run or a recent one. */
export function citations({ facts, journal }: HookedRun): Hook {
  const { knowledge, agents } = facts.spec;
  return knowledge?.length || agents?.length ? { ending: (ending) => withCitations(ending, facts, journal.steps) } : {};
}

function withCitations(ending: Ending, { run, history, replacedCalls }: RunFacts, steps: readonly Step[]): Ending {
  if (ending.step_type !== 'final_answer') return ending;
  const cited = [...ending.payload.content.matchAll(BRACKETS)].flatMap(([, inside = '']) => inside.split(/\W+/));
  const results = [...history, { steps, outcome: run.options.outcome }].flatMap(resultsOf);
  const passages = cited.length ? [...replacedCalls, ...results].flatMap(passagesIn) : [];
  const byRef = new Map(passages.map(({ ref, document_id, title, url }) => [ref, { ref, document_id, title, url }]));
  const citations: Citation[] = [...new Set(cited)].flatMap((ref) => byRef.get(ref) ?? []);
  return { ...ending, payload: { ...ending.payload, citations } };
}

export function resultsOf({ steps, outcome }: { steps: readonly Step[]; outcome?: ToolResult | null }): ToolResult[] {
  const own = steps.flatMap(({ step_type, payload }) => (step_type === 'tool_result' ? payload : []));
  return outcome ? [outcome, ...own] : own;
}

function passagesIn({ knowledge, error, result, citations = [] }: ToolResult): Citation[] {
  if (!knowledge || error) return citations;
  // It is no JSON if it was cut, since not even a passage's title and address fitted the context.
  return (parseJson(result) ?? []) as ShownPassage[];
}
