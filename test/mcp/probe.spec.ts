import { createServer } from 'node:http';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { Outbound } from '#outbound';
import { probeMcpServer } from '#tools';
import { McpShop, SHOP_KEY } from './mcp-shop.js';

const probe = (entry) =>
  probeMcpServer(
    { args: [], env: {}, headers: {}, approval: false, tools: {}, ...entry },
    new Outbound({ exceptions: [] }),
  );
const node = (script, env = {}) => ({ command: process.execPath, args: ['-e', script], env });

/** A server with fixed results. `otherwise` is what it does with a request that it does not know. */
const scripted = (results, otherwise) =>
  node(`
    require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const send = (fields) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...fields }));
      const result = ${JSON.stringify(results)}[method];
      if (result) send({ result });
      else if (id !== undefined) ${otherwise};
    });`);
const OLDER = {
  initialize: { protocolVersion: '2024-11-05', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
  'tools/list': { tools: [{ name: 'stock' }] },
};

test.each(['stdio', 'sse', 'modern http'] as const)('gives the tools on offer over %s', async (kind) => {
  const shop = new McpShop(kind);
  try {
    await shop.bringUp();
    const filters = { includeTools: ['stock', 'charge'], excludeTools: ['charge'] };
    expect(await probe({ ...shop.entry, ...filters, ...(kind === 'sse' && { type: 'sse' }) })).toEqual({
      tools: ['stock'],
    });
  } finally {
    await shop.remove();
  }
});

test.concurrent.each([
  ['exits at', 'process.exit(1)'],
  ['ignores', ';'],
])('reaches an older child that %s the question of its revision', async (_, otherwise) => {
  expect(await probe(scripted(OLDER, `{${otherwise}}`))).toEqual({ tools: ['stock'] });
});

test.concurrent('reaches a modern child that starts too slowly for that question', async () => {
  const shop = new McpShop('modern stdio');
  const { command, args, env } = shop.entry;
  // Its first start alone is slow.
  const script = '[ -e "$2/started" ] || { : > "$2/started"; sleep 2.2; }; exec "$0" "$@"';
  const probed = probe({ command: '/bin/sh', args: ['-c', script, command, ...args], env, includeTools: ['stock'] });
  expect(await probed.finally(() => shop.remove())).toEqual({ tools: ['stock'] });
});

test("gives a child's last line of stderr, without its secret", async () => {
  const script = 'console.error("Starting.\\nBad key " + process.env.CRM + "\\n"); process.exit(3)';
  await expect(probe(node(script, { CRM: SHOP_KEY }))).rejects.toThrow(
    'its process ended with status 3. Its last line on stderr: Bad key [redacted]',
  );
});

test('names a missing program', () => expect(probe({ command: 'no-such-program' })).rejects.toThrow('ENOENT'));

test.each(['http', 'sse'])('gives the status of a refusal over %s, and not its body', async (type) => {
  const server = createServer((_, response) => response.writeHead(401).end(SHOP_KEY)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const probed = probe({ type, url: `http://127.0.0.1:${server.address().port}/mcp` });
  await expect(probed.finally(() => server.close())).rejects.toThrow(/^it answered 401$/);
});
