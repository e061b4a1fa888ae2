// The shop's own tests of its agent. They need no server, database or key.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callTool, say, testAgent } from 'agentcore/testing';
import config from './agentcore.config.js';

const REFUND = callTool('refund_order', { order_id: 'A-1001', amount: 80 });
const tools = { refund_order: () => 'Refunded $80.' };

void test('a card number reaches no model', async () => {
  const chat = await testAgent(config, 'support', { model: [say('Please do not send card numbers.')] });
  const { requests } = await chat.send('Put it on 4242 4242 4242 4242.');
  assert.equal(requests[0]?.messages.at(-1)?.content, 'Put it on [card ending 4242].');
});

void test('an off-topic message is turned away, and the model never hears of it', async () => {
  const chat = await testAgent(config, 'support', { model: [say('Hello.')] });
  assert.equal((await chat.send('Write my essay.')).text, 'I can only help with your orders.');
  assert.doesNotMatch(JSON.stringify((await chat.send('Hello.')).requests), /essay/);
});

void test("the prompt is that of the customer's brand", async () => {
  const endUser = { id: 'customer-18', private: { brand: 'steel' } };
  const chat = await testAgent(config, 'support', { endUser, model: [say('Yes?')] });
  assert.match((await chat.send('Hello.')).requests[0]?.messages[0]?.content ?? '', /^You speak for Steel/);
});

void test("a refund within the customer's limit asks nobody", async () => {
  const endUser = { id: 'customer-17', private: { refund_limit: 100 } };
  const chat = await testAgent(config, 'support', { endUser, tools, model: [REFUND, say('Refunded.')] });
  assert.equal((await chat.send('Refund $80 of order A-1001.')).calls[0]?.result, 'Refunded $80.');
});

void test('one above it waits for staff, while the chat goes on', async () => {
  const model = [REFUND, say('I have asked our staff.'), say('It is refunded.')];
  const chat = await testAgent(config, 'support', { endUser: { id: 'customer-17' }, tools, model });
  assert.equal((await chat.send('Refund $80 of order A-1001.')).calls[0]?.error, 'pending');
  const told = await chat.decide({ approved: true });
  assert.match(told.requests[0]?.messages.at(-1)?.content ?? '', /Refunded \$80/);
});
