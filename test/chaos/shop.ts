import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import type { Received } from '../support/loopback.server.js';
import { type ModelRequest, type Reply, toolCall } from '../support/model/index.js';
import type { OutsideReply } from '../support/outside.server.js';
import type { Sandbox } from '../support/sandbox.js';
import { configPathIn } from './cluster.js';
import type { Dice } from './dice.js';
import type { Errands } from './errands.js';
import type { Guards } from './guards.js';
import { type LongWork } from './long-work.js';
import { type People, STEERED_AGENT } from './people.js';
import type { SignIns } from './sign-ins.js';

/** `charge` is not idempotent, and `reserve` is. */
export const TOOLS = ['charge', 'reserve'];

/** The tools that each reply asks for. No call is ever asked for again, whatever its result. */
const PLAN = [['charge', 'reserve'], ['charge'], ['reserve', 'charge'], []];

/** One request that a tool's server received. */
export interface Effect {
  tool: string;
  key: string;
  runId: string;
  worker: string;
  body: Json;
  isOpen: boolean;
}

/** What the runs work with: a model that follows the plan, and the server that counts what its tools do. */
export class Shop {
  readonly effects: Effect[] = [];

  constructor(
    private readonly sandbox: Sandbox,
    private readonly dice: Dice,
    private readonly errands: Errands,
    private readonly guards: Guards,
    people: People,
    private readonly signIns: SignIns,
    private readonly longWork: LongWork,
  ) {
    this.writeConfig();
    for (const tool of TOOLS) sandbox.outside.on(`POST /${tool}`, (request) => this.receive(tool, request));
    sandbox.model.otherwise = (request) => {
      if (/^guarded/i.test(request.prompt)) return guards.reply(request);
      if (request.prompt.startsWith('File ')) return signIns.reply(request);
      if (request.prompt.startsWith('Long ')) return longWork.reply(request);
      if (request.prompt.startsWith('Steer')) return people.reply(request);
      return request.prompt.startsWith('Order') ? this.reply(request) : errands.reply(request);
    };
  }

  writeConfig(): void {
    const { sandbox, errands } = this;
    const declare = (name: string): Json => ({
      description: `The shop's ${name}.`,
      url: `${sandbox.outside.url}/${name}`,
      headers: { 'X-Worker': '${WORKER_NAME}' },
      parameters: { type: 'object', properties: { item: { type: 'string' }, reply: { type: 'string' } } },
      idempotent: name === 'reserve',
    });
    const httpTools = Object.fromEntries(TOOLS.map((name) => [name, declare(name)]));
    const { config: connected } = this.signIns;
    const { config: scripted } = this.longWork;
    const agents = { ...errands.config.agents, ...STEERED_AGENT, ...connected.agents, ...scripted.agents };
    const plain = {
      ...errands.config,
      ...connected,
      agents,
      httpTools: { ...httpTools, ...errands.config.httpTools, ...connected.httpTools, ...scripted.httpTools },
    };
    writeFileSync(configPathIn(sandbox), this.guards.configAround(plain, this.longWork.deploy()));
  }

  openCallsOf(worker: string): Effect[] {
    return this.effects.filter((effect) => effect.isOpen && effect.worker === worker);
  }

  private async receive(tool: string, { headers, body }: Received): Promise<OutsideReply> {
    const effect = {
      tool,
      key: String(headers['idempotency-key']),
      runId: String(headers['x-agentcore-run-id']),
      worker: String(headers['x-worker']),
      body,
      isOpen: true,
    };
    this.effects.push(effect);
    await sleep(this.dice.between(body.item, 100, 600));
    effect.isOpen = false;
    return { body: `Done: ${body.item}` };
  }

  private reply({ prompt, turns }: ModelRequest): Reply {
    const iteration = turns.filter(({ role }) => role === 'assistant').length;
    // No two replies are alike, so that an effect or a delta from one that was never stored shows.
    const reply = randomUUID();
    const gate = new Gate();
    setTimeout(gate.open, this.dice.between(`${prompt} ${iteration}`, 50, 400));
    return {
      content: `${reply} is my reply to ${prompt}`,
      calls: PLAN[iteration]?.map((tool) => toolCall(tool, { item: `${prompt}/${iteration}/${tool}`, reply })),
      pieceLength: 24,
      pause: { gate, after: 1 },
    };
  }
}

export const CALLS_PER_RUN = PLAN.flat().length;
