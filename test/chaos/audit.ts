import { isDeepStrictEqual } from 'node:util';
import { type Frame, stepsOf } from '../support/event-stream.js';
import { assertSound, ENDINGS, Trace } from '../support/trace.js';
import type { Customers, Order } from './customers.js';
import { CALLS_PER_RUN, type Effect } from './shop.js';

/** Holds what the clients and the tools' server saw against what was stored. */
export class Audit {
  /** Each entry is one violation. */
  readonly violations = {
    'runs lost': [] as string[],
    'runs duplicated': [] as string[],
    'effects repeated': [] as string[],
    'effects with no stored call': [] as string[],
    'results with no effect': [] as string[],
    'replays that differ': [] as string[],
    'unsound traces': [] as string[],
  };
  readonly counts = { takeovers: 0, outcome_unknown: 0, 'outcome_unknown that had acted': 0, 'idempotent repeats': 0 };
  private readonly traces = new Map<string, Trace>();

  constructor(
    private readonly customers: Customers,
    private readonly effects: Effect[],
  ) {}

  async run(storedRunIds: string[]): Promise<this> {
    const accepted = new Set(this.customers.orders.map(({ runId }) => runId));
    this.violations['runs duplicated'] = storedRunIds.filter((id) => !accepted.has(id));
    const orders = this.customers.orders.values();
    const reader = async (): Promise<void> => {
      for (const order of orders) await this.checkOrder(order);
    };
    await Promise.all(Array.from({ length: 16 }, reader));
    this.checkEffects();
    return this;
  }

  private async checkOrder({ message, runId, frames, error }: Order): Promise<void> {
    const note = (kind: keyof Audit['violations'], what: string): void =>
      void this.violations[kind].push(`${message} (${runId}): ${what}`);
    if (!runId) return note('runs lost', error ?? 'never accepted');
    const client = this.customers.client();
    const status = await client.request('get', `/runs/${runId}/status`);
    if (!status.ok) return note('runs lost', status.text);
    const trace = new Trace(status.body, await client.get(`/runs/${runId}/steps`));
    this.traces.set(runId, trace);
    this.counts.takeovers += trace.payloads('run_resumed').length;
    if (!trace.run.final_answer?.endsWith(message) || trace.calls.length < CALLS_PER_RUN) {
      note('runs lost', `${trace.run.status}, at ${JSON.stringify(trace.steps.at(-1))}`);
    }
    if (!Object.values(ENDINGS).includes(trace.run.status)) return;

    try {
      assertSound(trace);
    } catch (broken) {
      note('unsound traces', (broken as Error).message.split('\n')[0]!);
    }
    const replayed = await client.frames(runId).catch(() => []);
    const [live, late] = [differenceOf(frames, trace), differenceOf(replayed, trace)];
    if (live) note('replays that differ', `live, ${error ?? live}`);
    if (late) note('replays that differ', `afterwards, ${late}`);

    const keys = new Set(this.effects.filter((effect) => effect.runId === runId).map(({ key }) => key));
    for (const { call_id, error: outcome } of trace.payloads('tool_result')) {
      const hasActed = keys.has(`${runId}:${call_id}`);
      if (outcome === null && !hasActed) note('results with no effect', call_id);
      if (outcome !== 'outcome_unknown') continue;
      this.counts.outcome_unknown += 1;
      if (hasActed) this.counts['outcome_unknown that had acted'] += 1;
    }
  }

  /** By item, not by key: a second charge under a new key is a second charge all the same. */
  private checkEffects(): void {
    const firstKeys = new Map<string, string>();
    for (const { tool, key, runId, worker, body } of this.effects) {
      const what = `${body.item} (${key}) from ${worker}`;
      const call = this.traces.get(runId)?.calls.find(({ call_id }) => key === `${runId}:${call_id}`);
      if (!isDeepStrictEqual(call?.arguments, body)) this.violations['effects with no stored call'].push(what);
      if (!firstKeys.has(body.item)) firstKeys.set(body.item, key);
      else if (tool === 'reserve' && firstKeys.get(body.item) === key) this.counts['idempotent repeats'] += 1;
      else this.violations['effects repeated'].push(what);
    }
  }
}

function differenceOf(frames: Frame[], { run, steps }: Trace): string | undefined {
  if (!isDeepStrictEqual(stepsOf(frames), steps)) return 'the steps are not the stored ones';
  if (!isDeepStrictEqual(frames.at(-1)?.data, { status: run.status })) return 'the last frame is not its done';
  if (new Set(frames.map(({ id }) => id)).size < frames.length) return 'a frame came twice';
  let text = '';
  for (const { event, data } of frames) {
    if (event === 'content_delta') text += data.delta;
    // An outage of Redis may cost a reply its later deltas, but no others.
    if (event === 'llm_call' && !data.payload.content.startsWith(text)) return `step ${data.seq} has other deltas`;
    if (['llm_call', 'llm_retry', 'run_resumed'].includes(event!)) text = '';
  }
  return undefined;
}
