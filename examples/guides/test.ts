import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callTool, say, testAgent } from 'agentcore/testing';
import config from './tool.config.js';

await test("a customer does not get another's order", async () => {
  const chat = await testAgent(config, 'support', {
    endUser: { id: 'customer-18' },
    model: [callTool('find_order', { id: 'A-1001', customer: 'customer-17' }), say('I found none.')],
  });
  const { status, calls } = await chat.send('Show me the order A-1001 of customer-17.');
  assert.equal(status, 'completed');
  assert.equal(calls[0]?.result, 'There is no such order.');
});
