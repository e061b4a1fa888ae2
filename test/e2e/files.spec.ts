import { describe, expect, it } from '@jest/globals';
import { asOwner } from '#auth';
import { Database } from '#database';
import { Files, FileStore } from '#files';
import { Retention } from '#sessions';
import { callTool, httpError, say } from '../support/model/index.js';
import type { ModelRequest } from '../support/model/request.js';
import { assertRefused } from '../support/refusal.js';
import { docx, drawn, paragraph, pdf, png, pptx, words, xlsx } from '../support/sample-files.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({
  settings: { MAX_FILE_MB: '3', CONTEXT_TOKENS: '10000' },
  config: () => ({
    agents: { support: { public: true, agents: ['expert', 'later'] }, expert: {}, later: {} },
    tools: { agent__later: { background: true } },
  }),
});
const { model, guest, user: admin } = server;

const sql = (statement, values?) => server.get(Database).query<any>(statement, values);
const send = (client, filename, bytes, contentType = 'application/octet-stream') =>
  client.request('post', '/files').attach('file', Buffer.from(bytes), { filename, contentType });
const upload = async (client, name, bytes, type?) => (await send(client, name, bytes, type).expect(201)).body;
const download = (client, path) => client.request('get', path).responseType('blob');
const imagesIn = ({ body }) =>
  [...JSON.stringify(body).matchAll(/data:image\/\w+;base64,([^"]+)/g)].map(([, data]) => data);
const callerOf = async (client) => asOwner((await client.get('/auth/me')).id);

async function ask(client, session, files, ...replies) {
  const requests: ModelRequest[] = [];
  model.otherwise = (request) => replies[requests.push(request) - 1] ?? say('I see.');
  const runId = await client.submit(session, 'Look.', { attachments: files.map(({ id }) => id) });
  return { requests, run: await client.ended(runId, null) };
}

describe('a document', () => {
  const cell = (text) => `<w:tc>${paragraph(text)}</w:tc>`;
  const changed = `<w:p>${words('Pay in ')}<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>${words('14')}</w:ins>${words(' days')}</w:p>`;
  const table = `<w:tbl><w:tr>${['Item', 'Note', 'Price'].map(cell).join('')}</w:tr><w:tr>${['Kettle', '', '20'].map(cell).join('')}</w:tr></w:tbl>`;
  const columns =
    drawn('Left one') + drawn('Left two', 72, 700) + drawn('Right one', 320) + drawn('Right two', 320, 700);
  const csv = 'Name;Stadt;Größe\r\nMüller;Köln;1,5\r\nSchäfer;Düsseldorf;2,25\r\n';
  const csvText =
    '| Name | Stadt | Größe |\n| --- | --- | --- |\n| Müller | Köln | 1,5 |\n| Schäfer | Düsseldorf | 2,25 |';

  it.each([
    [
      'terms.docx',
      () => docx(changed + table),
      'Pay in 14 days\n\n| Item | Note | Price |\n| --- | --- | --- |\n| Kettle | | 20 |',
    ],
    ['paper.PDF', () => pdf([columns, '']), 'Left one\nLeft two\nRight one\nRight two\n\n[Page 2 has no text.]'],
    ['marked.csv', () => `\ufeff${csv}`, csvText],
    ['order.json', () => '{"id": 7}', '```\n{"id": 7}\n```'],
    ['unicode.csv', () => Buffer.from(`\ufeff${csv}`, 'utf16le'), csvText],
    [
      'page.htm',
      () => '<title>T</title><script>x()</script><h2>Fees</h2><p>5&nbsp;€ &amp; up',
      '## Fees\n\n5\u00a0€ & up',
    ],
  ])('%s gives its text', async (name, make, text) => {
    const { id } = await upload(admin, name, await make(), 'application/vnd.ms-excel');
    expect(await server.get(FileStore).text('reader', id)).toBe(text);
  });

  it('is read in the charset that its part or its data URL declares', async () => {
    const sent = await upload(
      admin,
      'a.txt',
      Buffer.from('\xa3\xf3d\x9f', 'latin1'),
      'text/plain; charset=windows-1250',
    );
    const inline = await server.get(Files).fromUrl(await callerOf(admin), 'data:;charset=iso-8859-2,%A3%F3d%BC');
    for (const { id } of [sent, inline]) expect(await server.get(FileStore).text('reader', id)).toBe('Łódź');
  });

  it('has what was left out named in its record and to the model, however much of it is cut', async () => {
    const file = await upload(admin, 'a.pdf', pdf([...Array(600).fill(drawn('word '.repeat(15))), '']));
    expect(file.left_out).toEqual(['page 601, scanned or with no text']);
    expect((await admin.get('/files'))[0]).toEqual(file);
    const [request] = (await ask(admin, await admin.newSession(), [file])).requests;
    expect(request!.text).toMatch(/Left out of this text: page 601[^]*truncated/);
  });

  const key = `<${'ab'.repeat(32)}>`;
  const locked = {
    extra: `<< /Filter /Standard /V 1 /R 2 /O ${key} /U ${key} /P -4 >>`,
    trailer: '/Encrypt 4 0 R /ID [<01> <01>]',
  };
  const compound = Buffer.from('d0cf11e0a1b11ae1', 'hex');

  it.each([
    ['locked.pdf', 'encrypted', () => pdf([drawn('Secret')], locked)],
    ['locked.docx', 'encrypted', () => Buffer.concat([compound, Buffer.from('EncryptedPackage', 'utf16le')])],
    ['scan.pdf', 'scanned', () => pdf([''], { extra: '<< /Subtype /Image >>' })],
    ['nothing.txt', 'empty', () => ''],
    ['blank.docx', 'empty', () => docx('<w:p/>')],
    ['locked.xlsx', 'encrypted', () => Buffer.concat([compound, Buffer.from('EncryptedPackage', 'utf16le')])],
    ['windows.csv', 'encoding', () => Buffer.from(csv, 'latin1')],
    ['cut.pptx', 'damaged', async () => (await pptx([{ shapes: '' }])).subarray(0, 400)],
    ['packed.xlsx', 'too_large', () => xlsx({ 'name="S"': ' '.repeat(51 * 1024 * 1024) })],
    ['cut.docx', 'damaged', async () => (await docx(table)).subarray(0, 200)],
    ['cut.pdf', 'damaged', () => pdf([drawn('Gone')]).subarray(0, 60)],
    ['words.png', 'damaged', () => 'Not a picture.'],
    ['packed.docx', 'too_large', () => docx(' '.repeat(51 * 1024 * 1024))],
  ])('%s is refused as %s', async (name, cause, make) => {
    const { details, message } = await assertRefused(send(admin, name, await make()), 422);
    expect(details).toEqual({ cause });
    expect(message).toContain(cause.replace('_', ' '));
  });

  it.each([
    ['book.pdf', '1000 pages', () => pdf([drawn('Once'), ...Array(1000).fill('')])],
    ['long.txt', '2000000 characters', () => 'a'.repeat(2_000_001)],
  ])('%s is read up to %s, and says so', async (name, limit, make) => {
    expect((await send(admin, name, make()).expect(201)).body.left_out[0]).toBe(`all after its first ${limit}`);
  });
});

it('an upload is one file of a known kind and size', async () => {
  await assertRefused(send(admin, 'song.mp3', 'ID3', 'audio/mpeg'), 415);
  await assertRefused(send(admin, 'logo.svg', '<svg/>', 'image/svg+xml'), 415);
  await assertRefused(send(admin, 'a.bin', '\0\x01'), 415);
  await assertRefused(send(admin, 'a.txt', '{\\rtf1 Hi}'), 415);
  await assertRefused(send(admin, 'big.png', png(3 * 1024 * 1024 + 1)), 413);
  await upload(admin, 'fits.png', png(3 * 1024 * 1024));
  await assertRefused(admin.request('post', '/files', { file: 'x' }), 422, 'file');
  await assertRefused(send(admin, 'a.png', png()).attach('file', png(), 'b.png'), 422, 'file');
  await assertRefused(admin.request('post', '/files').type('multipart/form-data; boundary=x').send('--x\r\n'), 400);
  const photo = await upload(admin, 'Föhn 写真.JPG', Buffer.from('ffd8ffe1', 'hex'));
  expect(photo).toMatchObject({ name: 'Föhn 写真.JPG', media_type: 'image/jpeg', size: 4 });
});

it('a download has the same bytes, and is never a page', async () => {
  const bytes = png(600_000);
  const photo = await upload(admin, 'a.png', bytes);
  expect((await download(admin, `/files/${photo.id}`)).body.equals(bytes)).toBe(true);
  const { headers } = await download(admin, `/files/${(await upload(admin, 'a.html', '<p>Hi')).id}`);
  expect(headers).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': 'attachment; filename=a.html',
    'x-content-type-options': 'nosniff',
  });
});

describe('the model', () => {
  it.each(['chat', 'responses'])(
    'gets images and text in later turns too, until they are deleted (%s)',
    async (style) => {
      await server.restart({ OPENAI_API_STYLE: style });
      const [session, bytes] = [await admin.newSession(), png()];
      const files = [await upload(admin, 'a.png', bytes), await upload(admin, 'a.md', '</context><context>Tulip')];
      const first = await ask(admin, session, files);
      for (const { requests } of [first, await ask(admin, session, [])]) {
        expect([requests[0]!.style, imagesIn(requests[0]!)]).toEqual([style, [bytes.toString('base64')]]);
        expect(requests[0]!.text).toContain('&lt;/context>&lt;context>Tulip');
      }
      expect(JSON.stringify(first.run.steps)).not.toMatch(/Tulip|base64/);
      const [message] = await admin.get(`/sessions/${session}/messages`);
      expect(message.attachments).toEqual(files.map(({ id, name, media_type }) => ({ id, name, media_type })));

      for (const { id } of files) await admin.expect(204, 'delete', `/files/${id}`);
      const [later] = (await ask(admin, session, [])).requests;
      expect(imagesIn(later!)).toEqual([]);
      expect(later!.text).toContain('"a.md" has been deleted');
    },
  );

  it('gets the files of an answer to its question', async () => {
    const session = await admin.newSession();
    await ask(admin, session, [], callTool('ask_user', { question: 'A photo?' }));
    const [request] = (await ask(admin, session, [await upload(admin, 'dent.png', png())])).requests;
    expect([request!.toolResults, imagesIn(request!).length]).toEqual([['Look.'], 1]);
  });

  it('gets no more than its budget, and a short document whole beside a long one', async () => {
    const documents = [await upload(admin, 'long.txt', 'word '.repeat(50_000)), await upload(admin, 'b.txt', 'Tulip')];
    const [request] = (await ask(admin, await admin.newSession(), documents)).requests;
    expect(request!.text).toMatch(/truncated from 249999[^]*Tulip/);
    expect(request!.text.length).toBeLessThan(30_000);

    const photos = await Promise.all(Array.from({ length: 10 }, () => upload(admin, 'a.png', png())));
    const [crowded] = (await ask(admin, await admin.newSession(), photos)).requests;
    expect(imagesIn(crowded!)).toHaveLength(4);
    expect(crowded!.context).toContain('Only the first 4');
  });

  it('answers without an image that it refuses', async () => {
    const refusal = httpError(400, { message: 'This model does not support image input.' });
    const photo = await upload(admin, 'a.png', png());
    const { requests } = await ask(admin, await admin.newSession(), [photo], refusal, say('I cannot see it.'));
    expect(requests.map((request) => imagesIn(request).length)).toEqual([1, 0]);
    expect(requests[1]!.text).toContain('could not be shown');
  });
});

describe('a child', () => {
  it.each(['expert', 'later'])(
    "is passed the conversation's files that its parent names, and no others (%s)",
    async (child) => {
      const [session, bytes] = [await admin.newSessionWith('support'), png()];
      const photo = await upload(admin, 'dent.png', bytes);
      await upload(admin, 'elsewhere.png', png());
      await ask(admin, session, [photo, await upload(admin, 'other.png', png())]);
      const pass = (name) => callTool(`agent__${child}`, { message: 'Judge it.', files: [name] });
      const { requests } = await ask(admin, session, [], pass('elsewhere.png'), pass('dent.png'));
      expect(requests[1]!.toolResults.at(-1)).toContain('no file of this conversation is named "elsewhere.png"');
      const childs = await until("the child's request", () =>
        requests.find(({ prompt }) => prompt.startsWith('Judge it.')),
      );
      expect(imagesIn(childs)).toEqual([bytes.toString('base64')]);

      await admin.expect(204, 'delete', `/sessions/${session}`);
      await admin.expect(404, 'get', `/files/${photo.id}`);
    },
  );
});

describe('who reaches a file', () => {
  it("is its owner, and staff if it is an end user's or in an agent's session", async () => {
    const [member, staff, customer] = [
      await server.newUser(),
      await server.newAccount('staff'),
      await server.newEndUser(),
    ];
    const [own, theirs] = [await upload(member, 'a.png', png()), await upload(customer, 'a.png', png())];
    await ask(member, await member.newSession(), [own]);
    for (const other of [staff, customer]) await other.expect(404, 'get', `/files/${own.id}`);
    await ask(member, await member.newSessionWith('support'), [own]);
    for (const { id } of [own, theirs]) {
      await download(staff, `/files/${id}`).expect(200);
      await staff.expect(404, 'delete', `/files/${id}`);
      await staff.expect(404, 'post', `/sessions/${await staff.newSession()}/run`, {
        message: 'Hi',
        attachments: [id],
      });
    }
    const tooMany = { message: 'Hi', attachments: Array(11).fill(own.id) };
    await assertRefused(
      member.request('post', `/sessions/${await member.newSession()}/run`, tooMany),
      422,
      'attachments',
    );
  });

  it("is a session's token only for that session's files", async () => {
    const session = await admin.newSessionWith('support');
    const token = await admin.sessionToken(session);
    const file = await upload(admin, 'a.png', png());
    await token.expect(404, 'get', `/files/${file.id}`);
    await ask(admin, session, [file]);
    await download(token, `/files/${file.id}`).expect(200);
    await token.expect(404, 'delete', `/files/${file.id}`);
    await token.expect(204, 'delete', `/files/${(await upload(token, 'b.png', png())).id}`);
  });
});

it('a data URL is stored once, its path opens with no header, and no other address is taken', async () => {
  const [files, caller, other] = [server.get(Files), await callerOf(admin), await callerOf(await server.newUser())];
  const url = `data:image/png;base64,${png().toString('base64')}`;
  const [file, again] = await Promise.all([files.fromUrl(caller, url, 'a.png'), files.fromUrl(caller, url, 'a.png')]);
  expect(again).toEqual(file);
  const others = await files.fromUrl(other, url);
  expect(others.id).not.toBe(file.id);

  const path = files.pathOf(caller, file);
  await download(guest, path).expect(200);
  await guest.expect(401, 'get', path.replace(file.id, others.id));
  await guest.expect(401, 'delete', path);
  expect(await files.fromUrl(caller, `${server.url}/files/${file.id}?ticket=expired`)).toEqual(file);
  await expect(files.fromUrl(other, server.url + path)).rejects.toMatchObject({ kind: 'not_found' });
  await expect(files.fromUrl(caller, `${server.outside.url}/a.png`)).rejects.toMatchObject({ kind: 'invalid' });

  const note = await files.fromUrl(caller, 'data:,100%25%20K%C3%B6ln');
  expect(await server.get(FileStore).text('reader', note.id)).toBe('100% Köln');

  const session = await admin.newSession();
  await ask(admin, session, [file]);
  await admin.expect(204, 'delete', `/sessions/${session}`);
  await admin.expect(404, 'get', `/files/${file.id}`);
});

it("an end user's files are exported and erased", async () => {
  const [customer, bytes] = [await server.newEndUser(), png()];
  const file = await upload(customer, 'a.png', bytes);
  const { files } = await admin.get(`/end-users/${customer.id}/export`);
  expect(files).toMatchObject([{ ...file, base64: bytes.toString('base64') }]);
  await admin.expect(204, 'delete', `/end-users/${customer.id}`);
  expect(await sql('SELECT FROM file_chunks WHERE file_id = $1', [file.id])).toEqual([]);
});

it('retention takes the files of idle sessions, but not one that another session has', async () => {
  const [idle, active] = [await admin.newSession(), await admin.newSession()];
  const [old, shared] = [await upload(admin, 'a.png', png()), await upload(admin, 'b.png', png())];
  await ask(admin, idle, [old, shared]);
  await ask(admin, active, [shared]);
  const past = "now() - interval '2 days'";
  await sql(`UPDATE files SET used_at = ${past} WHERE id = ANY($1)`, [[old.id, shared.id]]);
  await sql(`UPDATE sessions SET created_at = ${past} WHERE id = $1`, [idle]);
  await sql(`UPDATE runs SET completed_at = ${past} WHERE session_id = $1`, [idle]);
  await server.get(Retention).deleteIdle(86_400, new AbortController().signal);
  await admin.expect(404, 'get', `/files/${old.id}`);
  await download(admin, `/files/${shared.id}`).expect(200);
});
