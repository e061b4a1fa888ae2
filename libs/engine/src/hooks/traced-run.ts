import { SAME_MOMENT_MS } from '#agent';
import { pastCallTexts, type SourceText, type TracedRun } from '#provenance';
import type { Sources } from '../run-facts.js';

/** What may vouch for the values in a run's calls and answers. */
export function tracedRunOf(sources: Sources): TracedRun {
  const { run, session, spec, user, beganAt, steps, readTurns, readParent } = sources;
  const memories = new Map(sources.memories.map(({ id, content }) => [id, content]));
  // What a parent asks of an inner run is a model's own words.
  const user_message = readParent ? '' : run.user_message;
  // A message that follows another within a minute is not told the time again.
  const times = [new Date(beganAt.getTime() - SAME_MOMENT_MS), beganAt].map(
    (time) => `${time.toISOString().slice(0, 16)}Z`,
  );
  const fromServer = [...times, user.name, JSON.stringify(user.endUser?.attributes)];
  // Not the replies of a stateless request, which anybody can write.
  const fromUser = [run.options.preface ?? '', ...(run.options.history ?? []).map(({ message }) => message)];
  return {
    userId: run.user_id,
    // Messages that were deleted or replaced are no sources, except to a replaced run's own inner runs.
    historyKey: `${sources.isReplaced ? run.id : run.session_id} ${session.cleared_turn} ${session.replacing_turn}`,
    firstTurn: session.cleared_turn + 1,
    own: {
      id: run.id,
      turn: run.turn,
      user_message,
      began_at: beganAt,
      outcome: run.options.outcome,
      steps,
      brought: sources.brought,
    },
    readTurns,
    prompt: spec.prompt,
    given: [
      ...fromUser.map((text): SourceText => ({ text, source: { kind: 'user' } })),
      ...(sources.replacedCalls ?? []).flatMap(pastCallTexts),
      ...fromServer.map((text): SourceText => ({ text: text ?? '', source: { kind: 'system' } })),
      ...[...memories].map(([memory_id, text]): SourceText => ({ text, source: { kind: 'memory', memory_id } })),
    ],
    readParent: async () => {
      const parent = await readParent?.();
      return parent && tracedRunOf(parent);
    },
  };
}
