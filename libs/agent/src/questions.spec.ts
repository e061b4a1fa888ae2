import { expect, test } from '@jest/globals';
import { asksInsteadOfAnswering } from './questions.js';

test.each([
  'Which day do you mean?',
  'I need a city. Which one?',
  'Sure! Which account should I use?',
  'I’d be happy to help. Could you give me the order number?',
  'Please tell me the order number.',
  'Which do you mean?\n- Paris, France\n- Paris, Texas',
  '您指的是哪个城市？',
])('asks: %s', (reply) => {
  expect(asksInsteadOfAnswering(reply)).toBe(true);
});

test.each([
  'It is 34C in Dubai. Anything else?',
  'The total is 42. Would you like a breakdown?',
  'Hello! How can I help you today?',
  'Why did the chicken cross the road? To get to the other side.',
  'I need to think about it.',
])('answers: %s', (reply) => {
  expect(asksInsteadOfAnswering(reply)).toBe(false);
});
