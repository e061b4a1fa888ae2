import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, callTools, httpError, say, toolCall } from '../support/model/index.js';
import { CHAT_MODEL } from '../support/sandbox.js';
import { Scrape } from '../support/scrape.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({ settings: { FALLBACK_MODELS: 'spare', LLM_MAX_ATTEMPTS: '2', WORKER_CONCURRENCY: '1' } });
const { model, user, guest } = server;

/** How far each metric moved during `work`, which ends this many runs. */
async function change(runs, work) {
  const before = await Scrape.of(server);
  await work();
  return until('the runs to be counted', async () => {
    const after = await Scrape.of(server);
    const moved = (name, labels?) => after.sum(name, labels) - before.sum(name, labels);
    return moved('agent_runs_total') >= runs && after.sum('agent_runs_active') === 0 && moved;
  });
}

describe('/metrics', () => {
  it('is Prometheus text, and needs no token', async () => {
    const { headers, text } = await guest.request('get', '/metrics').expect(200);
    expect(headers['content-type']).toMatch(/^text\/plain;.*version=0\.0\.4/);
    expect(text).toContain('agent_runs_total{status="failed"} 0');
  });

  it('has the metrics that the docs list', async () => {
    const docs = readFileSync('docs/operations/monitor.md', 'utf8').match(/^## Metrics[^]*?^### /m)![0];
    const listed = docs.match(/(?<=`)(http|llm|agent|trace|process|nodejs)_\w+/g)!;
    expect(new Set((await Scrape.of(server)).text.match(/(?<=^# TYPE )\w+/gm))).toEqual(new Set(listed));
  });

  it("counts a run's model calls, tokens and tools once", async () => {
    const script = model.on('Add.', callTool('calculator', { expression: '1 + 1' }), say('Two.'));
    const moved = await change(1, async () => user.run(await user.newSession(['calculator']), script));
    expect([
      moved('agent_runs_total', { status: 'completed' }),
      moved('agent_queue_wait_seconds_count'),
      moved('llm_inference_duration_seconds_count', { model: CHAT_MODEL, outcome: 'ok' }),
      moved('llm_tokens_total', { type: 'input' }),
      moved('llm_tokens_total', { type: 'output' }),
      moved('agent_tool_calls_total', { tool: 'calculator', outcome: 'ok' }),
      moved('http_requests_total', { method: 'POST', route: '/sessions', status: '201' }),
    ]).toEqual([1, 1, 2, 140, 60, 1, 1]);
  });

  it('counts retries, fallbacks and a failed run', async () => {
    const script = model.on('Hello.', () => httpError(500));
    const moved = await change(1, async () => user.run(await user.newSession(), script, 'failed'));
    expect([
      moved('llm_inference_duration_seconds_count', { outcome: 'server_error' }),
      moved('llm_retries_total', { code: 'server_error' }),
      moved('llm_fallbacks_total', { model: CHAT_MODEL }),
      moved('llm_fallbacks_total', { model: 'spare' }),
      moved('agent_runs_total', { status: 'failed' }),
    ]).toEqual([4, 2, 1, 0, 1]);
  });

  it('shows where unfinished runs wait, and counts each cancelled one once', async () => {
    const gate = new Gate();
    const script = model.on('Wait.', () => say('Late.', { pause: { gate } }));
    const moved = await change(3, async () => {
      const session = await user.newSession();
      const ids = [await user.submit(session, script)];
      await gate.reached();
      ids.push(await user.submit(session, script), await user.submit(await user.newSession(), script));
      const scrape = await Scrape.of(server);
      const depths = ['running', 'behind_another', 'queued'].map((state) => scrape.sum('agent_queue_depth', { state }));
      expect(depths).toEqual([1, 1, 1]);
      for (const id of ids.reverse()) await user.expect(204, 'delete', `/runs/${id}`);
      await user.request('delete', `/runs/${ids[0]}`);
    });
    gate.open();
    expect([moved('agent_runs_total'), moved('agent_runs_total', { status: 'cancelled' })]).toEqual([3, 3]);
  });

  it('counts runs that an interruption or a deletion cancels', async () => {
    const gate = new Gate();
    const script = model.on('Wait.', () => say('Late.', { pause: { gate } }));
    const moved = await change(2, async () => {
      const session = await user.newSession();
      await user.submit(session, script);
      await user.submit(session, script, { on_busy: 'interrupt' });
      await user.expect(204, 'delete', `/sessions/${session}`);
    });
    gate.open();
    expect([moved('agent_runs_total'), moved('agent_runs_total', { status: 'cancelled' })]).toEqual([2, 2]);
  });

  it('counts a stream, but leaves it out of the latency', async () => {
    const id = await user.submit(await user.newSession(), model.on('Hello.', say('Hello.')));
    await user.frames(id);
    const streams = (scrape, name) => scrape.text.split('\n').filter((line) => line.match(`^${name}.*/stream"`));
    await until('the count', async () => streams(await Scrape.of(server), 'http_requests_total').length);
    expect(streams(await Scrape.of(server), 'http_request_duration_seconds')).toEqual([]);
  });

  it('has no id and no made-up name in a label', async () => {
    const script = model.on('Go.', callTools(toolCall('pelican_tool')), say('Sorry.'));
    const moved = await change(1, async () => {
      await guest.request('get', '/pelican').expect(404);
      await guest.request('get', '/sessions/pelican').expect(401);
      await guest.request('get', '/docs/pelican');
      await user.run(await user.newSession(), script);
    });
    expect(moved('agent_tool_calls_total', { tool: 'unknown', outcome: 'unknown_tool' })).toBe(1);
    expect(moved('http_requests_total', { route: 'unmatched' })).toBeGreaterThan(0);
    expect((await Scrape.of(server)).text).not.toMatch(/pelican|[0-9a-f]{8}-[0-9a-f]{4}-/);
  });
});
