import type { Hook } from '#agent';
import { mayBeSeen } from '../functions/opening.js';
import type { HookedRun } from './hooked-run.js';

/** Puts a message that joins a run to the team's `message` function. The run goes on, whatever that decides. */
export function teamMessages({ functions }: HookedRun): Hook {
  return {
    async message(content) {
      const decided = await functions.ask('message', { text: content });
      if (!decided?.reply && !decided?.handoff) return undefined;
      const turned_away = mayBeSeen(decided) ? undefined : true;
      return [
        { step_type: 'user_message', payload: { content, reply: decided.reply, turned_away } },
        { step_type: 'hook', payload: { hook: 'message', ...decided }, handsOff: decided.handoff },
      ];
    },
  };
}
