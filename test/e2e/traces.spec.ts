import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { Outbound } from '#outbound';
import { toolSpan, Tracing } from '#telemetry';
import { Collector } from '../support/collector.js';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { CHAT_MODEL, MODEL_KEY } from '../support/sandbox.js';
import { Scrape } from '../support/scrape.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({ settings: { OTEL_BSP_SCHEDULE_DELAY: '10' } });
const { model, user, outside, sandbox } = server;
const [langfuse, collector] = [new Collector(), new Collector()];
const toLangfuse = () => ({
  LANGFUSE_BASE_URL: `${langfuse.url}/`,
  LANGFUSE_PUBLIC_KEY: 'pk-lf-test',
  LANGFUSE_SECRET_KEY: 'sk-lf-test-secret',
});

beforeAll(async () => {
  await Promise.all([langfuse.start(), collector.start()]);
  const refund = { description: 'Refunds.', url: `${outside.url}/refund`, approval: true };
  sandbox.writeConfigFile({ httpTools: { refund, slow: { description: 'Waits.', url: `${outside.url}/slow` } } });
});
beforeEach(() => [langfuse, collector].forEach((each) => each.reset()));
afterAll(() => Promise.all([langfuse.stop(), collector.stop()]));

const names = (spans) => spans.map(({ name }) => name);
const named = (spans, name) => spans.find((span) => span.name === name);
const submit = async (script, tools = ['calculator']) => user.submit(await user.newSession(tools), script);
const sum = () => model.on('Add pelicans.', callTool('calculator', { expression: '1 + 1' }), say('Two pelicans.'));
const lost = async () => (await Scrape.of(server)).sum('trace_spans_lost_total');
const CHAT = `chat ${CHAT_MODEL}`;

describe('with Langfuse keys', () => {
  beforeAll(() => server.restart(toLangfuse()));

  it('a run is one trace, with a span for each model attempt and each tool', async () => {
    const script = model.on('Add.', httpError(500), callTool('calculator', { expression: '1 + 1' }), say('Two.'));
    const session = await user.newSession(['calculator']);
    const { body } = await user
      .request('post', `/sessions/${session}/run`, { message: script.message })
      .set('X-Request-ID', 'trace-me');
    const spans = await langfuse.traceOf(body.run_id);
    const root = spans.pop();

    expect(names(spans).sort()).toEqual([CHAT, CHAT, CHAT, 'execute_tool calculator']);
    expect(new Set(spans.map(({ parentSpanId }) => parentSpanId))).toEqual(new Set([root.spanId]));
    const ids = {
      'session.id': session,
      'user.id': (await user.get('/auth/me')).id,
      'agentcore.request.id': 'trace-me',
    };
    for (const { attributes } of [root, ...spans]) expect(attributes).toMatchObject(ids);
    expect(root).toMatchObject({
      name: 'invoke_agent',
      attributes: { 'langfuse.observation.input': 'Add.', 'langfuse.observation.output': 'Two.' },
    });
    expect(spans[0].status).toEqual({ code: 2, message: 'server_error' });
    expect(spans[1].attributes).toMatchObject({
      'langfuse.observation.type': 'generation',
      'gen_ai.usage.input_tokens': 70,
      'gen_ai.usage.output_tokens': 30,
    });
    expect(named(spans, 'execute_tool calculator').attributes).toMatchObject({
      'langfuse.observation.input': '{"expression":"1 + 1"}',
      'langfuse.observation.output': '2',
    });
    expect(langfuse.requests[0]).toMatchObject({
      path: '/api/public/otel/v1/traces',
      headers: { authorization: `Basic ${btoa('pk-lf-test:sk-lf-test-secret')}`, 'x-langfuse-ingestion-version': '4' },
    });
  });

  it('a run that parks and goes on after a restart has one root, and repeats no span', async () => {
    outside.on('POST /refund', () => ({ body: 'Refunded.' }));
    const id = await submit(model.on('Refund.', callTool('refund'), say('Done.')), ['refund']);
    await until('the run to park', async () => (await user.statusOf(id)) === 'needs_approval');
    await server.restart(toLangfuse());
    const { payload } = (await user.get(`/runs/${id}/steps`)).at(-1);
    await user.expect(204, 'post', `/runs/${id}/approvals/${payload.call_id}`, { approved: true });
    const spans = await langfuse.traceOf(id);
    expect(names(spans).sort()).toEqual([CHAT, CHAT, 'execute_tool refund', 'invoke_agent']);
    expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(4);
  });

  it('a cancelled run has its root, and the tool that was cut off', async () => {
    const gate = new Gate();
    outside.on('POST /slow', () => gate.pass().then(() => ({})));
    const id = await submit(model.on('Wait.', callTool('slow')), ['slow']);
    await gate.reached();
    await user.expect(204, 'delete', `/runs/${id}`);
    const root = named(await langfuse.traceOf(id), 'invoke_agent');
    const tool = await until('the tool span', () => named(langfuse.spansOf(id), 'execute_tool slow'));
    gate.open();
    expect(root.attributes).toMatchObject({
      'agentcore.run.status': 'cancelled',
      'langfuse.observation.input': 'Wait.',
    });
    expect(tool.status.message).toBe('interrupted');
  });

  it("a run's embeddings are in its trace, and a title's model call makes no trace", async () => {
    const me = await server.newUser();
    await me.expect(201, 'post', '/memory', { content: 'Likes pelicans.' });
    // A process's first search also embeds the neutral texts.
    await me.get('/memory/search?q=birds');
    const { id: session } = await me.expect(201, 'post', '/sessions', {});
    const id = await me.submit(session, model.on('Pelicans?', say('Yes.')));
    await until('the title', async () => (await me.get(`/sessions/${session}`)).name === 'A short title');
    await server.restart(toLangfuse());
    expect(names(langfuse.spansOf(id))).toEqual(['embeddings text-embedding-3-small', CHAT, 'invoke_agent']);
    expect(JSON.stringify(langfuse.requests)).not.toContain('A short title');
  });

  it('secrets are blanked and long text is cut', async () => {
    const message = `${MODEL_KEY} sk-lf-test-secret ${'word '.repeat(4000)}.`;
    const spans = await langfuse.traceOf(await submit(model.on(message, say('Noted.'))));
    const input = named(spans, 'invoke_agent').attributes['langfuse.observation.input'];
    expect(input).toBe(`${`[redacted] [redacted] ${'word '.repeat(4000)}`.slice(0, 16_000)} [cut]`);
    expect(JSON.stringify(spans)).not.toMatch(/sk-scripted|sk-lf/);
  });

  it('spans that a busy collector turns away are sent again', async () => {
    langfuse.mood = 'busy once';
    expect(await langfuse.traceOf(await submit(sum()))).toHaveLength(4);
    expect(await lost()).toBe(0);
  });

  it('spans that are refused, or rejected in a 200, are counted', async () => {
    langfuse.mood = 'refuses';
    await user.ended(await submit(sum()));
    await until('4 lost spans', async () => (await lost()) === 4);
    langfuse.mood = 'rejects two';
    await user.ended(await submit(sum()));
    await until('6 lost spans', async () => (await lost()) === 6);
  });

  it('spans that find the queue full are counted', async () => {
    await server.restart(toLangfuse());
    const run = { id: crypto.randomUUID(), user_id: 'user', session_id: 'session', request_id: 'request' };
    const [exporting, waiting, extra] = [128, 2048, 5];
    for (let count = 0; count < exporting + waiting + extra; count++)
      server.get(Tracing).addTo(run, () => toolSpan('tool', 'call', { durationMs: 1 }), Date.now());
    expect(await lost()).toBe(extra);
    await server.restart(toLangfuse());
    expect(langfuse.spansOf(run.id)).toHaveLength(exporting + waiting);
  });

  it('runs end and the server stops while an export is still unanswered', async () => {
    langfuse.mood = 'hangs';
    await user.ended(await submit(sum()));
    const first = await until('an export', () => langfuse.requests[0]);
    await user.ended(await submit(sum()));
    const outbound = server.get(Outbound);
    const close = outbound.close.bind(outbound);
    const droppedBeforeClose = [];
    outbound.close = () => (droppedBeforeClose.push(first.dropped), close());
    await server.restart();
    expect(droppedBeforeClose).toEqual([false]);
  });
});

describe('the OTEL variables', () => {
  it("work from .env beside Langfuse, and neither gets the other's headers", async () => {
    const lines = [
      `OTEL_EXPORTER_OTLP_ENDPOINT=${collector.url}`,
      'OTEL_EXPORTER_OTLP_HEADERS="x-api-key=team%20key==, x-team = blue"',
      'OTEL_SERVICE_NAME=support-agent',
    ];
    const ENV_FILE = join(sandbox.folder, 'otel.env');
    writeFileSync(ENV_FILE, lines.join('\n'));
    await server.restart({ ...toLangfuse(), ENV_FILE });
    await langfuse.traceOf(await submit(sum()));
    const { path, headers, body } = await until('the tool span', () =>
      collector.requests.find(({ body }) => body.includes('execute_tool calculator')),
    );
    expect(path).toBe('/v1/traces');
    expect(headers).toMatchObject({
      'content-type': 'application/x-protobuf',
      'x-api-key': 'team key==',
      'x-team': 'blue',
    });
    expect(body).toContain('support-agent');
    expect([collector, langfuse].map(({ requests }) => JSON.stringify(requests).includes('pelicans'))).toEqual([
      false,
      true,
    ]);
    expect([headers.authorization, langfuse.requests[0]!.headers['x-api-key']]).toEqual([undefined, undefined]);
  });

  it('can leave out all text, and what is waiting is sent at shutdown', async () => {
    await server.restart({
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/spans`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'false',
      OTEL_BSP_SCHEDULE_DELAY: '600000',
    });
    // The server before this one may have sent its last spans as it stopped.
    collector.requests.length = 0;
    const id = await submit(sum());
    await user.ended(id);
    expect(collector.requests).toEqual([]);
    await server.restart();
    expect(await collector.traceOf(id)).toHaveLength(4);
    expect(collector.requests[0]!.path).toBe('/spans');
    expect(JSON.stringify(collector.requests)).not.toMatch(/pelican|1 \+ 1/);
  });

  it('can turn export off', async () => {
    await server.restart({ ...toLangfuse(), OTEL_SDK_DISABLED: 'true' });
    const id = await submit(sum());
    await user.ended(id);
    await server.restart();
    expect(langfuse.spansOf(id)).toEqual([]);
  });

  it.each([
    [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, /^OTEL_EXPORTER_OTLP_PROTOCOL must be http\/protobuf or http\/json/],
    [{ OTEL_EXPORTER_OTLP_HEADERS: 'Bearer abc' }, /^OTEL_EXPORTER_OTLP_HEADERS must be name=value pairs/],
    [{ LANGFUSE_PUBLIC_KEY: 'pk-lf-test' }, /^Set both LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY/],
  ])('%j stops the start', async (settings, message) => {
    await expect(server.restart({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...settings })).rejects.toThrow(message);
  });
});
