import { expect, test } from '@jest/globals';
import { AgentCoreError } from './error.js';
import { PlainWords } from './plain-words.js';

const words = new PlainWords((name) => ({ 'label-refund': 'Money back', yes: 'Ja' })[name]);
const message = { parts: ['vmrhbn', 'kkpqrs'].map((sourceId) => ({ type: 'source-document', sourceId })) };

test.each([
  ['Free [vmrhbn].', 'Free [1].'],
  ['Free [kkpqrs, vmrhbn].', 'Free [2] [1].'],
  ['Free[ref: vmrhbn][^kkpqrs]【vmrhbn】', 'Free [1] [2] [1]'],
  ['Made up [zzzzzz].', 'Made up.'],
  ['Still streaming [vmr', 'Still streaming'],
  ['A [link](https://a.example), [x] and [A-1001].', 'A [link](https://a.example), [x] and [A-1001].'],
])('citations in %s', (text, shown) => expect(words.cited(text, message)).toBe(shown));

test.each([
  [{ state: 'input-available', providerExecuted: true }, 'running', 'working'],
  [{ state: 'input-available', providerExecuted: true }, 'needs_approval', 'staff'],
  [{ state: 'input-available', providerExecuted: false }, 'waiting', 'yours'],
  [{ state: 'output-available', output: { pending: true } }, 'completed', 'pending'],
  [{ state: 'output-error', errorText: 'outcome_unknown' }, 'completed', 'unknown'],
  [{ state: 'output-error', errorText: 'constructor' }, 'completed', 'failed'],
  [{ state: 'output-error', errorText: 'invalid_arguments' }, 'completed', undefined],
] as const)('a call that is %j in a run that is %s', (fields, status, state) => {
  expect(words.call({ type: 'tool-refund', ...fields }, { parts: [], metadata: { status } })?.state).toBe(state);
});

test("a confirmation has no JSON, and has the team's own words", () => {
  const given = { orderId: 'A-1', lines: [{ sku: 'K', gift: true }, { sku: 'T' }], note: null };
  expect(words.confirmation({ name: 'refund', arguments: given } as never)).toEqual({
    label: 'Money back',
    facts: [
      ['Order ID', 'A-1'],
      ['Lines', 'Sku: K, Gift: Ja; Sku: T'],
    ],
  });
});

test("only a refusal of the user's own input is quoted", () => {
  const isQuoted = (status) => words.error(new AgentCoreError({ status, code: 'x', message: 'Said.' })) === 'Said.';
  expect([0, 401, 404, 413, 422, 429, 500].filter(isQuoted)).toEqual([413, 422]);
});
