// Run it with "node --test". It needs no server, database or key.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callTool, say, testAgent } from 'agentcore/testing';

test('the agent looks an order up', async () => {
  const chat = await testAgent('agentcore.config.ts', 'support', {
    // Leave this out to try your real model.
    model: [callTool('find_order', { id: 'A-1001' }), say('Your kettle has shipped.')],
  });
  const { status, calls } = await chat.send('Where is order A-1001?');
  assert.equal(status, 'completed');
  assert.match(calls[0].result, /shipped/);
});
