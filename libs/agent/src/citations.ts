import type { Citation, Ending, Step } from '#runs';
import type { ShownPassage } from '#tools';
import type { Brief } from './ports.js';

/** Models also write `[a, b]`, `[ref: a]`, `[^a]` and `【a】`. */
const BRACKETS = /[[【]([^[\]【】]{1,200})[\]】]/g;

/** Gives an answer the passages that it cites, of those that a search found in this run or a recent one. */
export function withCitations(ending: Ending, { spec, history }: Brief, steps: readonly Step[]): Ending {
  if (ending.step_type !== 'final_answer' || !spec.knowledge?.length) return ending;
  const cited = [...ending.payload.content.matchAll(BRACKETS)].flatMap(([, inside = '']) => inside.split(/\W+/));
  const passages = cited.length ? [...history.flatMap((turn) => turn.steps), ...steps].flatMap(passagesIn) : [];
  const byRef = new Map(passages.map(({ ref, document_id, title, url }) => [ref, { ref, document_id, title, url }]));
  const citations: Citation[] = [...new Set(cited)].flatMap((ref) => byRef.get(ref) ?? []);
  return { ...ending, payload: { ...ending.payload, citations } };
}

function passagesIn({ step_type, payload }: Step): ShownPassage[] {
  if (step_type !== 'tool_result' || !payload.knowledge || payload.error) return [];
  try {
    return JSON.parse(payload.result) as ShownPassage[];
  } catch {
    // It was cut, since not even a passage's title and address fitted the context.
    return [];
  }
}
