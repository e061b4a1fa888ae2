import type { Step } from '../api/types.js';

type Decision = Step<'hook'>['payload'];

/** What one of the team's functions changed, in a few words. */
export function summaryOf(decision: Decision): string {
  const { hook, name, variant, model } = decision;
  switch (hook) {
    case 'message':
      if (decision.handoff !== undefined) return 'handed over to staff';
      return decision.reply ? 'turned the message away' : 'left out earlier messages';
    case 'prompt':
      return 'chose the prompt';
    case 'prepare':
      return [variant && `variant ${variant}`, model].filter(Boolean).join(' · ') || 'prepared the run';
    case 'call':
    case 'approval':
      return decision.refuse ? `refused ${name}` : `asked for approval of ${name}`;
    case 'result':
      return `changed the result of ${name}`;
    case 'reply':
      return decision.retry ? 'refused the text' : 'changed the text';
  }
}

/** Its parts, by their titles. Those that it left alone are unset. */
export function partsOf(decision: Decision): Record<string, string | undefined> {
  const listed = (names?: string[]): string | undefined => names && (names.join('\n') || 'None');
  return {
    'Reason for the handoff': decision.handoff,
    'Answered with': decision.reply,
    'Turns of the history left out': decision.dropped?.map((place) => place + 1).join(', '),
    Prompt: decision.prompt,
    Variant: decision.variant,
    Model: decision.model,
    Settings: decision.settings && JSON.stringify(decision.settings, null, 2),
    Tools: listed(decision.tools),
    Knowledge: listed(decision.knowledge),
    Agents: listed(decision.agents),
    Reason: decision.refuse ?? decision.retry,
    Result: decision.result,
    Text: decision.text,
  };
}
