import { asMereText } from '#llm';
import type { GivenTurn, Step, Turn } from '#runs';

/** A stateless request's history, as the turns that would have left it. They come before the session's first. */
export function asTurns(runId: string, history: GivenTurn[]): Turn[] {
  return history.map(({ message, attachments, reply }, index) => ({
    id: runId,
    turn: index - history.length + 1,
    user_message: message,
    attachments,
    is_answer: false,
    steps: (reply ? [{ step_type: 'llm_call', payload: { content: asMereText(reply) } }] : []) as Step[],
  }));
}
