import type { Attempt, Model } from './model.port.js';
import type { ReplyDraft } from './reply/reply.draft.js';

/** One reply of a scripted model. */
export interface ScriptedReply {
  text?: string;
  calls?: { name: string; arguments: Record<string, unknown> }[];
}

/** What a model adds to a call, where its agent asks for that. */
const ENVELOPE = { thought: 'The script says so.', grounding: 'user' };

/** Gives the replies of a team's test, one for each request. */
export class ScriptedModel implements Model {
  readonly name = 'scripted';
  private used = 0;

  constructor(private readonly script: readonly ScriptedReply[]) {}

  write({ request }: Attempt, draft: ReplyDraft): Promise<void> {
    const reply = this.script[this.used++];
    if (!reply) {
      const problem = `The model's script has run out: it has ${this.script.length}, and reply ${this.used} was asked for.`;
      return Promise.reject(new Error(`${problem} Add a say() or a callTool().`));
    }
    if (reply.text) draft.addPlainText(reply.text);
    for (const { name, arguments: args } of reply.calls ?? []) {
      const required = (request.tools.find((tool) => tool.name === name)?.parameters.required ?? []) as string[];
      const envelope = Object.entries(ENVELOPE).filter(([key]) => required.includes(key));
      draft.addToCall(draft.startCall(), name, JSON.stringify({ ...Object.fromEntries(envelope), ...args }));
    }
    draft.ending = 'stop';
    return Promise.resolve();
  }
}
