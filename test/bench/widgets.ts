import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { AgentCore, ChatHistory } from '#client';
import { Rig } from './rig.js';
import { percentile } from './timing.js';

const WIDGETS = 1000;
const REPLIES = 200;
const MOST_MS = 200;

function until(history: ChatHistory, isThere: () => boolean): Promise<void> {
  return new Promise((resolve) => void history.subscribe(() => isThere() && resolve()));
}

/** What a widget keeps open, without the browser that would draw it. */
async function openWidget(
  rig: Rig,
  customer: string,
  signal: AbortSignal,
): Promise<{ history: ChatHistory; sessionId: string }> {
  const { access_token: token } = JSON.parse(await rig.send(`/end-users/${customer}/token`, {}));
  const core = new AgentCore({ url: rig.url, token, signal });
  const { id } = await core.sessions.create({ agent: 'support', chat_id: 'widget' });
  const history = new ChatHistory(core, 'support');
  await until(history, () => history.state.isLoaded);
  return { history, sessionId: id };
}

export function widgets(): Promise<void> {
  const closing = new AbortController();
  const measure = async (rig: Rig) => {
    await rig.sql(`UPDATE users SET role = 'admin'`);
    const open: Awaited<ReturnType<typeof openWidget>>[] = [];
    while (open.length < WIDGETS) open.push(await openWidget(rig, `customer-${open.length}`, closing.signal));
    const [before, startedAt] = [rig.cpuSeconds(), performance.now()];
    await sleep(10_000);
    const [after, seconds] = [rig.cpuSeconds(), (performance.now() - startedAt) / 1000];
    const load = (part: keyof typeof after) => ((100 * (after[part] - before[part])) / seconds).toFixed(1);
    console.log(`${WIDGETS} idle widgets, % of a core: API ${load('api')}, PostgreSQL ${load('postgres')}`);

    const times: number[] = [];
    for (const [index, { history, sessionId }] of open.slice(0, REPLIES).entries()) {
      // So that they fall at every point of the server's poll.
      await sleep((index * 37) % 100);
      const sentAt = performance.now();
      const shown = until(history, () => history.state.messages.length > 0).then(() => performance.now() - sentAt);
      await rig.send(`/sessions/${sessionId}/replies`, { text: 'Speaking.' });
      times.push(await shown);
    }
    const [median, slow] = [percentile(times, 0.5), percentile(times, 0.95)];
    console.log(`From staff's request to the widget's history: p50 ${median.toFixed(0)} ms, p95 ${slow.toFixed(0)} ms`);
    assert(median <= MOST_MS, `The median is over ${MOST_MS} ms.`);
  };
  return Rig.use(measure, async (sandbox) => {
    sandbox.writeConfigFile({ agents: { support: { public: true } } });
    return {};
  }).finally(() => closing.abort());
}
