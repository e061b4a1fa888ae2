import { expect, test } from '@jest/globals';
import { asksInsteadOfAnswering } from './plain-questions.js';

test.each([
  'Which day do you mean?',
  'I need a city. Which one?',
  'Sure! Which account should I use?',
  'I’d be happy to help. Could you give me the order number?',
  'Please tell me the order number.',
  'Which do you mean?\n- Paris, France\n- Paris, Texas',
  '您指的是哪个城市？',
])('asks: %s', (reply) => {
  expect(asksInsteadOfAnswering(reply, 'What is the weather like?', '')).toBe(true);
});

test.each([
  'It is 34C in Dubai. Anything else?',
  'The total is 42. Would you like a breakdown?',
  'Hello! How can I help you today?',
  'Why did the chicken cross the road? To get to the other side.',
  'I need to think about it.',
])('answers: %s', (reply) => {
  expect(asksInsteadOfAnswering(reply, 'What is the weather like?', '')).toBe(false);
});

test.each([
  ['Translate: where is the station?', 'Où est la gare ?', ''],
  ['Übersetze ins Englische: Wie alt bist du?', 'How old are you?', ''],
  ['把 "where is the station" 翻译成中文', '车站在哪里？', ''],
  ['And in German?', 'Wo ist der Bahnhof?', ''],
  ['How do I ask for the bill in a restaurant in Rome?', 'Posso avere il conto?', ''],
  ['Fix the grammar: where you is going', 'Where are you going?', ''],
  ['Make this more polite: send the file', 'Could you please send the file?', ''],
  ['Write one quiz question about Rome.', 'Who was the first emperor of Rome?', ''],
  ['Where is the station?', 'Où est la gare ?', 'You translate each message into French.'],
])('a question is the answer to: %s', (message, reply, systemPrompt) => {
  expect(asksInsteadOfAnswering(reply, message, systemPrompt)).toBe(false);
});

test.each(['Which language should I use?', 'I need the text first. Could you paste it?'])(
  'asks about a translation: %s',
  (reply) => expect(asksInsteadOfAnswering(reply, 'Translate this for me.', '')).toBe(true),
);
