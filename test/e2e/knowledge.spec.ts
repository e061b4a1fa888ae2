import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Database } from '#database';
import { Documents, OlderDocuments, PassageBackfill } from '#knowledge';
import { agentcore } from '../support/command.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { docx, drawn, paragraph, pdf, png } from '../support/sample-files.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const BASES = ['manuals', 'other', 'garage', 'help', 'large', 'mirror', 'churned', 'older'];
const config = {
  knowledge: Object.fromEntries(BASES.map((name) => [name, { description: `All about ${name}.` }])),
  agents: {
    support: { public: true, knowledge: ['help'], answers: 'verified' },
    front: { public: true, agents: ['support'] },
  },
};
const server = useServer({ settings: { CONTEXT_TOKENS: '4000' }, config: () => config });
const { model, sandbox, user: admin } = server;

const sql = (statement, values?) => server.get(Database).query<any>(statement, values);
const put = (base, id, text, more = {}) =>
  admin.expect(200, 'put', `/knowledge/${base}/documents/${id}`, { title: 'Page', text, ...more });
const search = (base, q, limit = 5) =>
  admin.get(`/knowledge/${base}/search?${new URLSearchParams({ q, limit: `${limit}` })}`);
const found = async (base, q) => (await search(base, q)).map(({ document_id }) => document_id);
const upload = async (client, name, bytes) =>
  (await client.request('post', '/files').attach('file', Buffer.from(bytes), name).expect(201)).body.id;

it('a document is found at once, and is replaced and deleted whole, in its own base', async () => {
  model.embedder.isDown = true;
  const text = `${'Keep the lid closed. '.repeat(2000)}\n\nDescale it with vinegar.`;
  const first = await put('manuals', 'kettle', text, { url: 'https://example.com/kettle' });
  expect(await put('manuals', 'kettle', text, { url: first.url })).toEqual(first);
  await put('other', 'kettle', undefined, { file_id: await upload(admin, 'salad.md', 'Dress it with vinegar.') });
  expect(await search('manuals', 'vinegar')).toMatchObject([
    { url: first.url, text: expect.stringContaining('Descale') },
  ]);
  expect(await search('manuals', 'lids', 20)).toHaveLength(20);

  await put('manuals', 'kettle', 'Use lemon.');
  expect([await found('manuals', 'vinegar lid'), await found('manuals', 'lemons')]).toEqual([[], ['kettle']]);
  await admin.expect(204, 'delete', '/knowledge/manuals/documents/kettle');
  await admin.expect(404, 'delete', '/knowledge/manuals/documents/kettle');
  expect([await found('manuals', 'lemon'), await admin.get('/knowledge/manuals/documents')]).toEqual([[], []]);
  expect(await found('other', 'vinegar')).toEqual(['kettle']);
  const rowsIn = (table) => `(SELECT count(*)::int FROM knowledge_${table} WHERE base_id = base.id)`;
  const left = `SELECT ARRAY[passages, terms, ${rowsIn('terms')}, ${rowsIn('vectors')}] AS counts FROM knowledge_bases AS base`;
  expect(await sql(`${left} WHERE name = 'manuals'`)).toEqual([{ counts: [0, 0, 0, 0] }]);
});

it('finds live passages by meaning behind hundreds of deleted ones that are nearer', async () => {
  model.embedder.synonyms.set('automobile', 'car');
  const sections = (count, text) =>
    Array.from({ length: count }, (_, n) => `# Part ${n}\n\n${text.repeat(1000 / text.length)} n${n}`).join('\n\n');
  await put('churned', 'old', sections(300, 'car '));
  await put('churned', 'live', sections(20, 'car w '));
  await until('vectors', async () => {
    await server.get(PassageBackfill).catchUp(new AbortController().signal);
    return !(await sql('SELECT FROM knowledge_vectors WHERE embedding IS NULL LIMIT 1')).length;
  });
  await admin.expect(204, 'delete', '/knowledge/churned/documents/old');
  expect(await search('churned', 'automobile', 20)).toHaveLength(20);
});

it("what a page would not show is not found, nor a Word file's comments", async () => {
  const comments = `<w:comment w:id="1">${paragraph('Staff may waive it.')}</w:comment>`;
  await put('other', 'page', 'The toll is 5. <!-- Staff may waive it. -->');
  await put('other', 'word', undefined, {
    file_id: await upload(admin, 'a.docx', await docx(paragraph('A toll.'), { comments })),
  });
  expect([(await found('other', 'toll')).sort(), await found('other', 'waive')]).toEqual([['page', 'word'], []]);
});

it("an older release's documents gain the new passages, and unchanged ones keep their vectors", async () => {
  const rows = Array.from({ length: 120 }, (_, index) => `| item${index} | Fits all. Lasts. | ${index} |`).join('\n');
  const cutInRow = rows.indexOf(' Lasts', 1200);
  const cutAtRow = rows.indexOf('\n', 2500);
  const older = {
    fees: [
      '## Premium plan\n\n<!-- Staff may',
      `waive it. -->\n\n| Item | Note | Price |\n${rows.slice(0, cutInRow)}`,
      rows.slice(cutInRow + 1, cutAtRow),
      rows.slice(cutAtRow + 1),
    ],
    plain: ['Bread is baked daily.'],
  };
  for (const [id, passages] of Object.entries(older))
    await server.get(Documents).put({ name: 'older' }, id, { title: 'Page', url: null, markdown: '', passages });
  const breadsRow = () => sql('SELECT id FROM knowledge_passages WHERE text = $1 ORDER BY id', older.plain);
  const [documents, bread] = [await admin.get('/knowledge/older/documents'), await breadsRow()];
  await sql("UPDATE knowledge_documents SET markdown = NULL WHERE markdown = ''");
  await server.get(OlderDocuments).migrate(new AbortController().signal);

  const passages = (await search('older', 'lasts', 50)).map(({ text }) => text);
  const head = '## Premium plan\n\n| Item | Note | Price |\n| --- | --- | --- |\n';
  expect(passages.flatMap((text) => text.replace(head, '').split('\n')).sort()).toEqual(rows.split('\n').sort());
  expect(passages.filter((text) => !text.startsWith(head))).toEqual([]);
  expect([await found('older', 'waive'), await breadsRow()]).toEqual([[], bread]);
  expect(await admin.get('/knowledge/older/documents')).toMatchObject(
    documents.map((one) => ({ ...one, passages: expect.any(Number) })),
  );
});

it('a bad document or base is refused', async () => {
  const theirs = await upload(await server.newEndUser(), 'own.txt', 'Mine.');
  const send = (body, base = 'other') =>
    admin.request('put', `/knowledge/${base}/documents/a`, { title: 'A', ...body });
  await assertRefused(send({}), 422, 'text');
  await assertRefused(send({ text: ' ' }), 422, 'text');
  await assertRefused(send({ text: 'A', file_id: theirs }), 422, 'text');
  await assertRefused(send({ text: 'A', url: 'javascript:void(0)' }), 422, 'url');
  await assertRefused(send({ file_id: await upload(admin, 'a.png', png()) }), 422, 'file_id');
  await assertRefused(send({ file_id: theirs }), 404);
  await assertRefused(send({ text: 'A' }, 'constructor'), 404);
  await assertRefused(admin.request('delete', '/knowledge/other/documents/%00'), 422, 'id');
  await assertRefused(admin.request('post', '/sessions', { tools_enabled: ['search_help'] }), 422);
  expect(await found('other', "' & !( \\ :*")).toEqual([]);
});

it('vectors follow, find other words, and are made again if their size changes', async () => {
  model.embedder.synonyms.set('automobile', 'car');
  await put('garage', 'bread', 'Bread is baked daily.');
  await put('garage', 'car', 'Park the car.');
  for (const dimensions of [512, 3072]) {
    model.embedder.dimensions = dimensions;
    await until('a search by meaning', async () => {
      await server.get(PassageBackfill).catchUp(new AbortController().signal);
      return (await found('garage', 'automobile')).join() === 'car';
    });
  }
  model.embedder.dimensions = 512;
});

it('among too many passages to read, the one with most of the common words is found', async () => {
  model.embedder.isDown = true;
  const section = (words) => `# ${words}\n${'- '.repeat(100)}\n`;
  await put('large', 'filler', (section('red apple') + section('green pear')).repeat(850));
  await put('large', 'wanted', section('red pear apple'));
  await put('large', 'rare', section('quince'));
  expect((await found('large', 'red green pear apple'))[0]).toBe('wanted');
  expect((await found('large', 'red quince'))[0]).toBe('rare');
  await admin.expect(204, 'delete', '/knowledge/large/documents/filler');
});

describe('an answer', () => {
  const passagesOf = ({ toolResults }) => JSON.parse(toolResults.at(-1));

  it('lists the real passages that it cites, in later turns too, and has them as sources', async () => {
    await put('help', 'shipping', 'Express shipping costs 17.50.', { url: '/shipping' });
    await put('help', 'returns', 'Return shipping is free.');
    const customer = await server.newEndUser();
    const session = await customer.newSessionWith('support');
    let ref;
    const cite = (request) => {
      [{ ref }] = passagesOf(request);
      return say(`It is 17.50 [${ref}] [${ref}, folklore].`);
    };
    const script = model.on('How much?', callTool('search_help', { query: 'express shipping 17.50' }), cite);
    const run = await admin.ended(await customer.submit(session, script));
    const citations = [{ ref, document_id: 'shipping', title: 'Page', url: '/shipping' }];
    expect(run.steps.at(-1).payload).toMatchObject({ citations, provenance: [{ source: { kind: 'knowledge' } }] });
    expect((await customer.get(`/runs/${run.id}/steps`)).at(-1).payload.citations).toEqual(citations);

    const later = await admin.ended(await customer.submit(session, model.on('Sure?', say(`Yes [${ref}].`))));
    expect((await customer.get(`/runs/${later.id}/status`)).citations).toEqual(citations);
  });

  it('cites what a child cited, on every protocol', async () => {
    const customer = await server.newEndUser();
    const script = () => {
      const cite = (request) => say(`It is 17.50 [${passagesOf(request)[0].ref}].`);
      const task = model.on('Look it up.', callTool('search_help', { query: 'express shipping' }), cite);
      return model.on('How much?', callTool('agent__support', { message: task.message }), ({ toolResults }) =>
        say(toolResults.at(-1)),
      ).message;
    };
    const run = await admin.ended(await customer.submit(await customer.newSessionWith('front'), script()));
    const { citations } = await customer.get(`/runs/${run.id}/status`);
    expect(citations).toMatchObject([{ document_id: 'shipping', url: '/shipping' }]);

    const messages = () => [{ id: 'm', role: 'user', content: script() }];
    const token = await admin.sessionToken(await admin.newSessionWith('front'));
    const bodies = [
      await customer.request('post', '/agents/front/chat', {
        id: 'a',
        messages: [{ id: 'm', role: 'user', parts: [{ type: 'text', text: script() }] }],
      }),
      await customer.request('post', '/agents/front/ag-ui', { threadId: 'b', runId: 'r', messages: messages() }),
      await customer.request('post', '/v1/chat/completions', { model: 'front', messages: messages() }),
      await customer.request('post', '/v1/chat/completions', { model: 'front', messages: messages(), stream: true }),
      await token.request('post', '/api/v1/chatbot/chat', { messages: messages() }),
      await token.request('post', '/api/v1/chatbot/chat/stream', { messages: messages() }),
    ];
    for (const { text } of bodies) expect(text).toContain('"/shipping"');
  });

  it('gets fewer passages, and whole JSON, where the context is small', async () => {
    await put('help', 'long', 'Keep the lid closed. '.repeat(500));
    const script = model.on('Lid?', callTool('search_help', { query: 'lid' }), say('Closed.'));
    await admin.run(await admin.newSessionWith('support'), script);
    expect(passagesOf(script.requests[1]!).length).toBeLessThan(3);
  });

  it('has an attached file as a source, in its turn and the next', async () => {
    const [session, file_id] = [await admin.newSessionWith('support'), await upload(admin, 'a.txt', 'Bill INV-52207')];
    model.otherwise = () => say('It is INV-52207.');
    for (const attachments of [[file_id], []]) {
      const { steps } = await admin.run(session, 'Which?', 'completed', { attachments });
      expect(steps.at(-1).payload.provenance).toMatchObject([{ source: { kind: 'file', file_id } }]);
    }
  });
});

it('sync mirrors a folder as teams keep it', async () => {
  const folder = join(sandbox.folder, 'help');
  const write = (files) => {
    for (const [name, content] of Object.entries<string | Buffer>(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
  };
  const sync = (base = 'mirror', path = folder, ...flags) =>
    agentcore(sandbox, ['knowledge', 'sync', base, path, ...flags]);
  const titles = async () =>
    Object.fromEntries((await admin.get('/knowledge/mirror/documents')).map(({ id, title }) => [id, title]));
  write({
    'index.md': '\ufeff---\r\ntitle: Fruit: a guide\r\nurl: https://example.com/fruit\r\n---\r\nApples keep.',
    'more/index.md': '# Pears\n\nThey bruise.',
    'more/hugo.md': '+++\ntitle = "Figs"\n+++\nThey dry well.',
    'more/Plums.PDF': pdf([drawn('Plums make jam'), '']),
    'limes.docx': await docx(paragraph('Limes are sour.')),
    'logo.png': png(),
    'keys.json': '{"key": "apples"}',
    'backup.zip': 'PK',
    '.git/HEAD.txt': 'main',
  });
  symlinkSync(folder, join(folder, 'loop'));
  const first = await sync();
  expect(first).toMatchObject({ code: 0, stdout: 'mirror: 5 added, 0 changed, 0 unchanged, 0 deleted, 5 skipped.\n' });
  expect(first.stderr).toMatch(
    /\.git[^]*backup\.zip[^]*keys\.json[^]*logo\.png[^]*loop\b[^]*Left out of more\/Plums.PDF: page 2/,
  );
  expect(await titles()).toEqual({
    'index.md': 'Fruit: a guide',
    'more/index.md': 'Pears',
    'more/hugo.md': 'Figs',
    'more/Plums.PDF': 'Plums',
    'limes.docx': 'limes',
  });
  expect((await search('mirror', 'apples'))[0]).toMatchObject({
    url: 'https://example.com/fruit',
    text: 'Apples keep.',
  });

  write({ 'more/index.md': 'Pears ripen.', 'limes.docx': 'Cut short', 'more/hugo.md': '' });
  rmSync(join(folder, 'more/Plums.PDF'));
  const second = await sync();
  expect(second.stdout).toMatch(
    /^(Deleted more\/\S+\n){2}mirror: 0 added, 1 changed, 1 unchanged, 2 deleted, 7 skipped.\n$/,
  );
  expect(second.code).toBe(1);
  expect(second.stderr).toMatch(/limes\.docx.*damaged.*earlier version stays/);
  rmSync(join(folder, 'more'), { recursive: true });
  symlinkSync(`${folder}-unmounted`, join(folder, 'more'));
  expect((await sync()).stdout).toContain('0 deleted');
  expect(await sync('mirror', `${folder}-missing`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not a folder'),
  });
  expect(Object.keys(await titles()).sort()).toEqual(['index.md', 'limes.docx', 'more/index.md']);

  await admin.expect(200, 'put', '/knowledge/mirror/documents/upload', { title: 'Upload', text: 'By hand.' });
  write({ '../wrong/other.md': 'Something else.' });
  const wrong = join(sandbox.folder, 'wrong');
  expect(await sync('mirror', wrong)).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect(Object.keys(await titles())).toHaveLength(4);
  expect((await sync('mirror', wrong, '--force')).code).toBe(0);
  expect(Object.keys(await titles()).sort()).toEqual(['other.md', 'upload']);
});

it('an unknown base, or one whose tool has the name of another, stops the start', async () => {
  sandbox.writeConfigFile({ agents: config.agents });
  await expect(server.restart()).rejects.toThrow('agents.support.knowledge has the unknown base "help"');
  sandbox.writeConfigFile({ knowledge: { memory: {} } });
  await expect(server.restart()).rejects.toThrow('knowledge.memory would make a second tool search_memory');
});
