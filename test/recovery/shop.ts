import { Gate } from '../support/gate.js';
import type { Received } from '../support/loopback.server.js';
import { type ModelRequest, type Reply, say, type Script } from '../support/model/index.js';
import type { Sandbox } from '../support/sandbox.js';

/** Which iteration of its run a request is for. */
export function iterationOf({ turns }: ModelRequest): number {
  const opening = turns.findLastIndex(({ role }) => role === 'user');
  return turns.slice(opening).filter(({ role }) => role === 'assistant').length;
}

/**
 * HTTP tools that count their effects where they land. Each takes an `order`. `charge` is not idempotent, `lookup`
 * is, and `refund` needs approval.
 */
export class Shop {
  static readonly TOOLS = ['charge', 'lookup', 'refund'];
  /** Results by order, in place of the usual receipt. */
  readonly results = new Map<string, string>();
  private readonly gates = new Map<string, Gate>();

  constructor(private readonly sandbox: Sandbox) {}

  /** Call it before the product starts. */
  open(): void {
    const { outside } = this.sandbox;
    const tool = (name: string, traits = {}) => ({
      description: `Does a ${name}.`,
      url: `${outside.url}/${name}`,
      parameters: { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] },
      ...traits,
    });
    this.sandbox.writeConfigFile({
      httpTools: {
        charge: tool('charge'),
        lookup: tool('lookup', { idempotent: true }),
        refund: tool('refund', { approval: true }),
      },
    });
    for (const name of Shop.TOOLS) {
      outside.on(`POST /${name}`, async ({ body: { order } }) => {
        await this.gates.get(order)?.pass();
        return { body: this.results.get(order) ?? `Receipt for ${order}` };
      });
    }
  }

  /** Calls for this order wait at the gate, having had their effect. */
  hold(order: string): Gate {
    const gate = new Gate();
    this.gates.set(order, gate);
    return gate;
  }

  calls(order: string): Received[] {
    return this.sandbox.outside.requests.filter(({ body }) => body.order === order);
  }

  /** Scripts one reply for each iteration, however often it is asked for, and then a final answer. */
  script(message: string, ...replies: Reply[]): Script {
    return this.sandbox.model.on(message, (request) => replies[iterationOf(request)] ?? say('All done.'));
  }
}
