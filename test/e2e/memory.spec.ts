import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { Client } from '../support/client.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model } = server;
model.embedder.synonyms.set('automobile', 'car');

const [CAR, CAT, TEA] = ['Drives a green car.', 'Has a cat named Biscuit.', 'Drinks jasmine tea daily.'];

let user: Client;
beforeEach(async () => {
  user = await server.newUser();
});

const store = (content) => user.expect(201, 'post', '/memory', { content });
const search = (q, rest = '') => user.get(`/memory/search?q=${encodeURIComponent(q)}${rest}`);
const found = async (q) => (await search(q)).map(({ content }) => content);

async function storeAll(contents = [CAR, CAT, TEA]) {
  for (const content of contents) await store(content);
}

function itFindsByKeywords() {
  it('finds a memory by any of its words, best first', async () => {
    await storeAll([CAR, CAT, TEA, 'The cat sleeps all day.']);
    const hits = await search('What does my cat Biscuit eat?');
    const scores = hits.map(({ score }) => score);
    expect(hits[0]).toMatchObject({ content: CAT, score: expect.any(Number) });
    expect(scores).toEqual(scores.toSorted((a, b) => b - a));
  });

  it('shows a write and a delete in the very next search', async () => {
    expect(await found('jasmine')).toEqual([]);
    const { id } = await store(TEA);
    expect(await found('jasmine')).toEqual([TEA]);
    await user.expect(204, 'delete', `/memory/${id}`);
    expect(await found('jasmine')).toEqual([]);
    await assertRefused(user.request('delete', `/memory/${id}`), 404);
  });

  it('recalls, at the start of a run, what another session stored', async () => {
    const stored = await user.run(
      await user.newSession(['remember_fact']),
      model.on('Note it.', callTool('remember_fact', { fact: CAT }), say('Noted.')),
    );
    const memories = await user.get('/memory');
    expect(memories).toMatchObject([{ content: CAT, source_run_id: stored.id }]);

    const script = model.on('What is my cat called?', say('Biscuit.'));
    const trace = await user.run(await user.newSession(), script);
    expect(trace.steps[0]).toMatchObject({ step_type: 'memory_recall', payload: { memory_ids: [memories[0].id] } });
    expect(script.requests[0]!.context).toContain(CAT);
  });
}

describe('storing', () => {
  it('gives the same id for the same text, even at the same moment', async () => {
    const [first, ...others] = await Promise.all([store(CAT), store(CAT), store(CAT)]);
    expect(first).toEqual({
      id: expect.any(String),
      content: CAT,
      source_run_id: null,
      created_at: expect.any(String),
    });
    expect(others).toEqual([first, first]);
    expect(await user.get('/memory')).toEqual([first]);
    expect((await server.user.expect(201, 'post', '/memory', { content: CAT })).id).not.toBe(first.id);
  });

  it('lists newest first, in pages', async () => {
    await storeAll();
    const pages = await user.pages('/memory?limit=2');
    expect(pages.map((page) => page.map(({ content }) => content))).toEqual([[TEA, CAT], [CAR]]);
  });

  it('takes 1 to 8,000 characters', async () => {
    const long = Array.from({ length: 8000 }, (_, index) => String.fromCodePoint(0x4e00 + index)).join('');
    expect((await store(long)).content).toBe(long);
    for (const content of ['', `${long}x`, 5, undefined]) {
      await assertRefused(user.request('post', '/memory', { content }), 422, 'content');
    }
  });
});

describe('with embeddings', () => {
  itFindsByKeywords();

  it('finds a memory by meaning alone', async () => {
    await storeAll([CAT, CAR, TEA]);
    await until('the car to come first', async () => (await found('automobile'))[0] === CAR, 5);
  });

  it('gives 5 results, or as many as asked for up to 100', async () => {
    await storeAll([...'1234567'].map((digit) => `Locker ${digit} is free.`));
    expect(await search('locker')).toHaveLength(5);
    expect(await search('locker', '&limit=6')).toHaveLength(6);
    await assertRefused(user.request('get', '/memory/search?q=locker&limit=101'), 422, 'limit');
    await assertRefused(user.request('get', '/memory/search'), 422, 'q');
  });

  it('reads a query as plain words', async () => {
    await storeAll();
    expect((await found(`Biscuit's (!cat & | :* \\ "%`))[0]).toBe(CAT);
  });

  it("gives the model search_memory, over its own user's memories only", async () => {
    await server.user.expect(201, 'post', '/memory', { content: 'Drinks jasmine wine.' });
    await store(TEA);
    const script = model.on('About jasmine.', callTool('search_memory', { query: 'jasmine' }), say('Tea.'));
    expect((await user.run(await user.newSession(['search_memory']), script)).results[0].result).toContain(TEA);
    expect(script.requests[1]!.text).not.toContain('wine');
  });
});

describe('a session with memory off', () => {
  it('recalls nothing', async () => {
    await store(CAT);
    const script = model.on('What is my cat called?', say('I do not know.'));
    expect((await user.run(await user.newSession([], { memory: false }), script)).types).not.toContain('memory_recall');
    expect(script.requests[0]!.text).not.toContain('Biscuit');
  });

  it("can't have a memory tool, whichever is set first", async () => {
    await assertRefused(user.request('post', '/sessions', { memory: false, tools_enabled: ['remember_fact'] }), 422);
    const [off, withTool] = [await user.newSession([], { memory: false }), await user.newSession(['search_memory'])];
    await assertRefused(user.request('patch', `/sessions/${off}`, { tools_enabled: ['search_memory'] }), 422);
    await assertRefused(user.request('patch', `/sessions/${withTool}`, { memory: false }), 422);
  });
});

describe('with embeddings down', () => {
  beforeEach(() => {
    model.embedder.isDown = true;
  });
  itFindsByKeywords();
});

describe('with EMBEDDING_MODEL=none', () => {
  beforeAll(() => server.restart({ EMBEDDING_MODEL: 'none' }));
  itFindsByKeywords();

  it('embeds nothing, and so finds nothing by meaning', async () => {
    const embedded = model.embedder.inputs.length;
    await storeAll();
    expect(await found('automobile')).toEqual([]);
    expect(model.embedder.inputs).toHaveLength(embedded);
  });
});
