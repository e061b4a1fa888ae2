import { afterAll, expect, it } from '@jest/globals';
import { McpShop } from '../mcp/mcp-shop.js';
import { agentcore } from '../support/command.js';
import { occupyPort } from '../support/loopback.server.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { MODEL_KEY } from '../support/sandbox.js';
import { useSandbox } from '../support/use-sandbox.js';

const sandbox = useSandbox();
const { model, outside } = sandbox;
const shop = new McpShop('stdio');
afterAll(() => shop.remove());

it('tries each part, and finds no fault in sound settings', async () => {
  sandbox.writeConfigFile({ mcpServers: { shop: shop.entry } });
  model.otherwise = () => callTool('get_weather', { city: 'Lima' });
  outside.finds();
  const { code, stdout } = await agentcore(sandbox, ['doctor']);
  expect(stdout).toMatch(/^ok +(Embedded stores|PostgreSQL):/m);
  expect(stdout).toMatch(/^ok +Model scripted-chat: streamed a tool call/m);
  expect(stdout).toMatch(/^ok +Model scripted-utility: answered/m);
  expect(stdout).toMatch(/^ok +Embeddings: .* a vector of \d+ numbers/m);
  expect(stdout).toMatch(/^ok +Search \(tavily\)/m);
  expect(stdout).toMatch(/^ok +MCP server shop: offers \d+ tools/m);
  expect(code).toBe(0);
});

it('goes on past each fault, names its setting and its cure, and shows no secret', async () => {
  const dead = await occupyPort();
  sandbox.writeConfigFile({
    models: { backup: { baseUrl: `http://127.0.0.1:${dead.port}/v1` } },
    mcpServers: { shop: { command: 'no-such-program' } },
  });
  model.otherwise = ({ body }) =>
    body.model === 'talker' ? say('It is sunny.') : httpError(401, { message: `Wrong key ${MODEL_KEY}.` });
  model.embedder.isDown = true;
  outside.on('GET /res/v1/web/search', () => ({ status: 422 }));
  const settings = {
    DATABASE_URL: `postgres://ada:hidden-password@127.0.0.1:${dead.port}/db`,
    REDIS_URL: `redis://127.0.0.1:${dead.port}`,
    FALLBACK_MODELS: 'talker',
    SEARCH_PROVIDER: 'brave',
    SEARCH_API_KEY: 'wrong-search-key',
  };
  const { code, stdout } = await agentcore(sandbox, ['doctor'], { settings }).finally(() => dead.release());
  expect(stdout).toMatch(/^FAULT +PostgreSQL: .*Check DATABASE_URL/m);
  expect(stdout).toMatch(/^FAULT +Redis: .*Check REDIS_URL/m);
  expect(stdout).toMatch(/^FAULT +Model scripted-chat: HTTP 401.*Set OPENAI_API_KEY/m);
  expect(stdout).toMatch(/^FAULT +Model talker: .*did not call the tool.*Set FALLBACK_MODELS/m);
  expect(stdout).toMatch(/^FAULT +Model backup: .*Check models\.backup\.baseUrl/m);
  expect(stdout).toMatch(/^FAULT +Embeddings: .*EMBEDDING_MODEL=none/m);
  expect(stdout).toMatch(/^FAULT +Search \(brave\): .*SEARCH_API_KEY is most likely wrong/m);
  expect(stdout).toMatch(/^FAULT +MCP server shop: .*ENOENT.*mcpServers\.shop/m);
  expect(stdout).toContain('8 faults');
  expect(stdout).not.toMatch(new RegExp(`${MODEL_KEY}|hidden-password|wrong-search-key`));
  expect(code).toBe(1);
});
