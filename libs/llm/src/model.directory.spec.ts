import { afterEach, expect, test } from '@jest/globals';
import { answer, refuse } from '../test/replies.js';
import { closeRigs, KEY, startRig } from '../test/rig.js';

afterEach(closeRigs);

test('a model with its own server gets its own key and style, or none', async () => {
  const rig = await startRig({ OPENAI_API_STYLE: 'responses', FALLBACK_MODELS: 'keyed,open,alias' }, (url) => ({
    keyed: { model: 'llama', baseUrl: `${url}/keyed/?api-version=1`, apiKey: 'own-key' },
    open: { baseUrl: `${url}/open` },
    alias: { model: 'real', style: 'chat' },
  }));
  rig.play(refuse(401));
  await expect(rig.ask()).rejects.toMatchObject({ code: 'llm_rejected' });
  expect(rig.requests.map(({ url, body, headers }) => [url, body.model, headers.authorization])).toEqual([
    ['/v1/responses', 'first', `Bearer ${KEY}`],
    ['/keyed/chat/completions?api-version=1', 'llama', 'Bearer own-key'],
    ['/open/chat/completions', 'open', undefined],
    ['/v1/chat/completions', 'real', `Bearer ${KEY}`],
  ]);
});

test('SDK: nothing is picked up from the environment', async () => {
  const before = process.env;
  const names = ['OPENAI_API_KEY', 'OPENAI_ADMIN_KEY', 'OPENAI_ORG_ID', 'OPENAI_PROJECT_ID'];
  process.env = {
    ...before,
    ...Object.fromEntries(names.map((name) => [name, 'stray'])),
    OPENAI_CUSTOM_HEADERS: 'X-Extra: stray',
  };
  try {
    const rig = await startRig({ OPENAI_API_KEY: '' });
    rig.play(answer());
    await rig.ask();
    expect(JSON.stringify(rig.requests[0].headers)).not.toMatch(/stray|authorization/);
  } finally {
    process.env = before;
  }
});

test('the catalog lists the ring and the named chat models, once each', async () => {
  const { catalog } = await startRig({ FALLBACK_MODELS: 'second,first', EMBEDDING_MODEL: 'vectors' }, () => ({
    second: {},
    extra: {},
    vectors: {},
  }));
  expect([catalog.defaultName, catalog.names()]).toEqual(['first', ['first', 'second', 'extra']]);
});

test('a name with no provider is skipped', async () => {
  const rig = await startRig({ OPENAI_API_KEY: '', OPENAI_BASE_URL: '' }, (baseUrl) => ({ first: { baseUrl } }));
  // Checked first, so that a fault here fails the test before anything is sent to a default address.
  expect(rig.embedder.model).toBeNull();
  rig.play(answer());
  expect((await rig.ask({ model: 'removed' })).model).toBe('first');
  expect(rig.failures).toMatchObject([{ model: 'removed', code: 'not_configured' }]);
});
