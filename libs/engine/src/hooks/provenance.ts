// The hooks that trace a run's values to their sources, and refuse those that have none.
import { isDeepStrictEqual } from 'node:util';
import { type Hook, questionIn } from '#agent';
import { nameValues, refuseUnsourced } from '#provenance';
import { FILE_TOOLS } from '#tools';
import type { HookedRun } from './hooked-run.js';

export function receipts(hooked: HookedRun): Hook {
  return {
    // A script's values are traced where it sends them: in its calls.
    trace: async (args, tool) =>
      tool?.isScript || FILE_TOOLS.includes(tool!) ? [] : hooked.provenance.traceCall(args, tool),
    async ending(ending) {
      if (ending.step_type === 'final_answer') {
        const provenance = await hooked.provenance.traceAnswer(ending.payload.content);
        return { ...ending, payload: { ...ending.payload, provenance } };
      }
      if (ending.step_type !== 'needs_input' || hooked.facts.run.agent === null) return ending;
      const { question } = ending.payload;
      return { ...ending, payload: { question, provenance: await hooked.provenance.traceAnswer(question) } };
    },
  };
}

export function sourceRules(hooked: HookedRun): Hook {
  return {
    call({ call, tool, args }) {
      // A background call has passed in the run that made it, unless a deploy has changed its rules since.
      const hasPassed = call.provenance && isDeepStrictEqual(call.rules, tool.sources);
      return hasPassed || !tool.sources ? undefined : hooked.provenance.checkRules(args, tool.sources);
    },
  };
}

/** Has the model label its calls, and under `verified` refuses one whose receipts lack a source. */
export function grounding({ facts: { spec } }: HookedRun): Hook {
  return {
    prepare: () => ({ grounding: spec.grounding }),
    call: ({ receipts }) => (spec.grounding === 'verified' ? refuseUnsourced(receipts) : undefined),
  };
}

/**
 * An answer or a question with an unsourced value goes back to the model. Text beside calls is only withheld, since
 * those calls may be about to look the value up.
 */
export function verifiedAnswers(hooked: HookedRun): Hook {
  const { answers, askUser } = hooked.facts.spec;
  if (answers !== 'verified') return {};
  const unsourcedIn = async (text: string): Promise<string[]> =>
    (await hooked.provenance.traceDraft(text)).flatMap(({ value, source }) => (source ? [] : value));
  return {
    holdsText: true,
    async reply({ content, calls }, { objection }) {
      const inContent = await unsourcedIn(content);
      const inQuestions = await unsourcedIn(askUser ? calls.flatMap((call) => questionIn(call) ?? []).join('\n') : '');
      const unsourced = [...new Set([...inContent, ...inQuestions])];
      const goesBack = !objection && (calls.length ? inQuestions : unsourced).length > 0;
      return { unsourced, isWithheld: unsourced.length > 0, ungrounded: goesBack ? nameValues(unsourced) : undefined };
    },
  };
}
