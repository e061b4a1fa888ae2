import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user, guest, sandbox } = server;
let folder = '';

function profileIn(name, threshold) {
  folder = join(sandbox.folder, name);
  return server.restart({ PROFILING_DIR: folder, PROFILING_THRESHOLD_SECONDS: threshold });
}

const textOf = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
const reportOf = async (id) =>
  JSON.parse(await until(`the profile of ${id}`, () => textOf(`${id}.json`).endsWith('\n}\n') && textOf(`${id}.json`)));
const visit = (id, path = '/health') => guest.request('get', path).set('X-Request-ID', id);

describe('with PROFILING_DIR', () => {
  it('a slow request leaves a report of where its time went, with none of its data', async () => {
    await profileIn('every', '0');
    await user.request('post', '/memory?ticket=pelican', { content: 'Likes pelicans.' }).set('X-Request-ID', 'save');
    const report = await reportOf('save');
    expect(report).toMatchObject({ request_id: 'save', method: 'POST', path: '/memory' });
    expect(JSON.stringify(report)).not.toMatch(/pelican/);

    await user.request('post', '/memory', { content: 'Likes herons.' }).set('X-Request-ID', 'heron').expect(201);
    const { time_ms, duration_ms, calls } = await reportOf('heron');
    expect(calls).toContainEqual(expect.objectContaining({ kind: 'outside', what: 'embeddings' }));
    expect(Math.min(time_ms.database, time_ms.outside, time_ms.other)).toBeGreaterThan(0);
    expect(time_ms.database + time_ms.redis + time_ms.outside + time_ms.other).toBeGreaterThan(duration_ms - 1);
    expect(time_ms.outside + time_ms.other).toBeLessThan(duration_ms);
  });

  it('requests that overlap each get their own calls', async () => {
    await Promise.all([
      ...['a', 'b', 'c'].map((id) => visit(id)),
      visit('lost', '/nowhere'),
      user.request('get', '/sessions').set('X-Request-ID', 'list'),
    ]);
    for (const id of ['a', 'b', 'c']) {
      const { calls } = await reportOf(id);
      expect(calls.map(({ what }) => what)).toEqual(['SELECT 1', ...(sandbox.redis ? ['ping'] : [])]);
    }
    expect((await reportOf('lost')).calls).toEqual([]);
    expect(JSON.stringify((await reportOf('list')).calls)).toMatch(/SELECT.*session/i);
  });

  it('a stream leaves none', async () => {
    const id = await user.submit(await user.newSession(), model.on('Hello.', say('Hello.')));
    await user.request('get', `/runs/${id}/stream`).set('X-Request-ID', 'stream').expect(200);
    await visit('after-stream');
    await reportOf('after-stream');
    expect(readdirSync(folder)).not.toContain('stream.json');
  });

  it('the oldest reports make room, and no other file is replaced or deleted', async () => {
    await profileIn('full', '0');
    await visit('first');
    await reportOf('first');
    writeFileSync(join(folder, 'mine.json'), '{}');
    utimesSync(join(folder, 'mine.json'), 0, 0);
    for (let age = 1; age <= 500; age++) {
      writeFileSync(join(folder, `old-${age}.json`), textOf('first.json'));
      utimesSync(join(folder, `old-${age}.json`), 1000 - age, 1000 - age);
    }
    await visit('mine');
    await until('the report', () => readdirSync(folder).some((name) => /^mine\..+\.json$/.test(name)));
    const names = readdirSync(folder);
    expect([names.length, textOf('mine.json')]).toEqual([402, '{}']);
    expect(['old-399.json', 'old-400.json'].map((name) => names.includes(name))).toEqual([true, false]);
  });

  it('a request under the threshold leaves none', async () => {
    await profileIn('slow-only', '600');
    await visit('quick').expect(200);
    await server.restart();
    expect(readdirSync(folder)).toEqual([]);
  });

  it("a folder that can't be made stops the start", async () => {
    await expect(profileIn('agentcore.json/profiles', '0')).rejects.toThrow(/^PROFILING_DIR can't be written to/);
  });
});
