import { setTimeout as sleep } from 'node:timers/promises';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import type { ModelRequest, Reply } from '../support/model/index.js';
import { query } from '../support/stores/index.js';
import type { Customers } from './customers.js';
import type { Dice } from './dice.js';

export const STEERED_AGENT = { helpdesk: { onBusy: 'steer' } };

const MESSAGES = 3;
const COUNTS = `
  SELECT sum(joined)::int AS joined, count(*) FILTER (WHERE status = 'cancelled')::int AS cancelled
  FROM runs WHERE agent = 'helpdesk'`;

interface Conversation {
  path: string;
  /** Each text that the server has acknowledged, the customer's or staff's. */
  acknowledged: string[];
  /** What the agent had said when staff were told that they had it. */
  saidBefore?: string[];
}

/** Customers who write again while the agent is answering. Staff take every other conversation in the middle of that. */
export class People {
  readonly violations = {
    'messages lost or doubled': [] as string[],
    'messages that no model read once': [] as string[],
    'agents that spoke after staff': [] as string[],
  };
  /** Customers and staff that are not through yet. */
  busy = 0;
  private placed = 0;
  private readonly conversations: Conversation[] = [];

  constructor(
    private readonly customers: Customers,
    private readonly dice: Dice,
  ) {}

  place(afterMs: number): void {
    this.busy += 1;
    void this.talk(this.placed++, afterMs)
      .catch((error: Error) => this.violations['messages lost or doubled'].push(error.message))
      .finally(() => (this.busy -= 1));
  }

  /** It repeats all that it has heard. */
  reply({ prompt, turns }: ModelRequest): Reply {
    const heard = turns.flatMap(
      (turn) => (turn.role === 'user' && JSON.stringify(turn).match(/Steer \d+\/\w+/g)) || [],
    );
    if (heard.some((text) => text.endsWith('/staff'))) this.violations['agents that spoke after staff'].push(prompt);
    const gate = new Gate();
    setTimeout(gate.open, this.dice.between(prompt, 200, 900));
    return { content: `Heard ${heard.join(', ')}`, pieceLength: 6, pause: { gate, after: 1 } };
  }

  async audit(databaseUrl: string): Promise<Record<string, number>> {
    const { violations } = this;
    for (const { path, acknowledged, saidBefore } of this.conversations) {
      const [ofAgent, ofPeople] = await this.saidIn(path);
      const found = `${path}: ${JSON.stringify({ ofAgent, ofPeople })}`;
      if (ofPeople.toSorted().join() !== acknowledged.toSorted().join())
        violations['messages lost or doubled'].push(found);
      if (saidBefore && ofAgent.join() !== saidBefore.join()) violations['agents that spoke after staff'].push(found);
      if (!saidBefore && ofAgent.at(-1) !== `Heard ${acknowledged.join(', ')}`)
        violations['messages that no model read once'].push(found);
    }
    const [{ joined, cancelled }]: Json = await query(databaseUrl, COUNTS);
    return {
      'steered conversations': this.conversations.length,
      'messages that joined a run': joined,
      'runs that staff cut short': cancelled,
    };
  }

  private async talk(number: number, afterMs: number): Promise<void> {
    const name = `Steer ${number}`;
    await sleep(afterMs);
    const { id } = await this.customers.insist('post', '/sessions', { name, agent: 'helpdesk' }, name);
    const conversation: Conversation = { path: `/sessions/${id}`, acknowledged: [] };
    this.conversations.push(conversation);
    const write = async (): Promise<void> => {
      for (let each = 0; each < MESSAGES; each++) {
        await this.post(conversation, 'run', { message: `${name}/${each}` });
        await sleep(this.dice.between(`${name}/${each}`, 0, 600));
      }
    };
    await Promise.all([write(), number % 2 && this.takeOver(conversation, name)]);
  }

  private async takeOver(conversation: Conversation, name: string): Promise<void> {
    await sleep(this.dice.between(`take ${name}`, 100, 900));
    // A reply takes it too.
    if (this.dice.between(`how ${name}`, 0, 2))
      await this.customers.insist('post', `${conversation.path}/handoff`, undefined, name);
    else await this.post(conversation, 'replies', { text: `Staff have ${name}` });
    [conversation.saidBefore] = await this.saidIn(conversation.path);
    await this.post(conversation, 'run', { message: `${name}/staff` });
    await this.post(conversation, 'replies', { text: `Staff answer ${name}` });
  }

  private async post({ path, acknowledged }: Conversation, route: string, body: Json): Promise<void> {
    const text = body.message ?? body.text;
    await this.customers.insist('post', `${path}/${route}`, body, text);
    acknowledged.push(text);
  }

  private async saidIn(path: string): Promise<[string[], string[]]> {
    const messages: Json[] = await this.customers.insist('get', `${path}/messages`, undefined, path);
    const by = (isAgent: boolean): string[] =>
      messages.filter(({ author }) => (author === 'agent') === isAgent).map(({ content }) => content);
    return [by(true), by(false)];
  }
}
