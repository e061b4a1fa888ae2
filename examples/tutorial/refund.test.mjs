import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callTool, say, testAgent } from 'agentcore/testing';

test('a large refund waits for staff', async () => {
  const chat = await testAgent('agentcore.config.ts', 'support', {
    model: [callTool('refund_order', { id: 'A-1001', amount: 80 }), say('You have your $80 back.')],
  });
  assert.equal((await chat.send('Refund my kettle.')).status, 'needs_approval');
  assert.equal((await chat.decide({ approved: true })).calls[0].result, 'Refunded $80 of A-1001.');
});

test('a poem never reaches the model', async () => {
  const chat = await testAgent('agentcore.config.ts', 'support', { model: [] });
  assert.equal((await chat.send('Write a poem.')).text, 'I can only help with orders.');
});
