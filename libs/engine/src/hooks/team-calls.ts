import { ASK, type CheckedCall, type Hook, type Ruling } from '#agent';
import type { Decision } from '#runs';
import type { HookedRun } from './hooked-run.js';

/** Puts each call to the team's `call` function and its tool's `approval`, and each result to `result`. */
export function teamCalls(hooked: HookedRun): Hook {
  const { functions } = hooked;
  return {
    call: (checked) => ruleOn(checked, hooked),
    result: functions.has('result') ? (...given) => functions.askAboutResult(...given) : undefined,
  };
}

async function ruleOn(checked: CheckedCall, hooked: HookedRun): Promise<Ruling> {
  const { call } = checked;
  // They have spoken if a person has decided since, or if another run has handed the call over.
  if (call.decision) return undefined;
  if (call.asks !== undefined) return call.asks ? ASK : undefined;
  const decision = call.ruled?.payload ?? (await decide(checked, hooked));
  if (decision?.refuse)
    return { error: 'refused', outcome: 'none', result: `Refused, so the tool did not run: ${decision.refuse}` };
  return decision?.approval && ASK;
}

async function decide(
  { call, tool, wholeArgs }: CheckedCall,
  { functions, journal }: HookedRun,
): Promise<Decision | undefined> {
  const about = { call_id: call.id, name: tool.name };
  const record = (payload: Decision): Decision => {
    journal.record({ step_type: 'hook', payload });
    return payload;
  };
  const ruled =
    functions.has('call') && (await functions.ask('call', { name: tool.name, arguments: structuredClone(wholeArgs) }));
  if (ruled && ruled.refuse) return record({ hook: 'call', ...about, refuse: ruled.refuse });
  if (ruled && ruled.approval) return record({ hook: 'call', ...about, approval: true });
  return (await functions.askApproval(tool, wholeArgs))
    ? record({ hook: 'approval', ...about, approval: true })
    : undefined;
}
