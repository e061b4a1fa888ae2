import { describe, expect, it } from '@jest/globals';
import { allAtOnce } from '../test/all-at-once.js';
import { guardedValues } from './guarded-values.js';
import { SourceIndex } from './source-index.js';
import { findUntrusted } from './source-rules.js';

function untrusted(source, args, rules: Record<string, string[]> = { '/to': ['user'] }) {
  const index = new SourceIndex();
  allAtOnce(index.add({ source: { kind: 'user' }, ...source }));
  return allAtOnce(findUntrusted([...guardedValues(args, rules)], [index])).map(({ path }) => path);
}

describe('a guarded value', () => {
  it.each([
    ['Write to Ana@Example.com.', 'ana@example.com'],
    ['Ana <ana@example.com>, email:bo@example.com', ['ana@example.com', 'bo@example.com']],
    ['ana@example.com,bo@example.com', ['ana@example.com', 'bo@example.com']],
    ['{"note":"to:\\nana@example.com"}', 'ana@example.com'],
    ['请发给ana@example.com谢谢', 'ana@example.com'],
    ["Fly to New York, in Ana's name", ['new york', 'Ana']],
    ['three seats', 3],
    ['It is $1,250.00', 1250],
    ['2 million', 2000000],
    ['a balance of -50', -50],
    ['zip 02134', '02134'],
  ])('stands in %j as %j', (text, to) => {
    expect(untrusted({ text }, { to })).toEqual([]);
    expect(untrusted({ text: 'Nothing here.' }, { to })).not.toEqual([]);
  });

  it.each([
    ['joanna@example.com', 'anna@example.com'],
    ['jo.anna@example.com', 'anna@example.com'],
    ["o'brien@example.com", 'brien@example.com'],
    ['ana@example.com.au', 'ana@example.com'],
    ['ana@example.com', 'example.com'],
    ['ana@example.com and bo@example.com', 'ana@example.com, evil@example.com'],
    ['kim@example.com', '\u212aim@example.com'],
    ['https://example.com/a?b=1', 'https://example.com/a'],
    ['https://example.com:8080', 'https://example.com'],
    ['Bergen', 'Berg'],
    ['Müller', 'ller'],
    ['for 450', 4],
    ['3.5', 3],
    ['3 million', 3],
    ['on May 3', 3],
    ['ORD-3', 3],
    ['50', -50],
    ['-50', 50],
    ['1,050', '050'],
    ['Yes.', true],
    ['a'.repeat(4001), 'a'.repeat(4001)],
  ])('%#: does not stand whole in a longer or another one', (text, to) =>
    expect(untrusted({ text }, { to })).toEqual(['/to']),
  );

  it.each([
    ['/to', { to: ['x', { email: 'x' }] }, ['/to/0', '/to/1/email']],
    ['/to', { To: 'x', other: 'x' }, ['/To']],
    ['/to', { to: { 'x@example.com': null } }, ['/to/x@example.com']],
    ['/to', { to: null }, []],
    ['/to', { to: '' }, []],
    ['/cc/*', { cc: 'x' }, ['/cc']],
    ['/cc/1', { cc: ['x', 'x'] }, ['/cc/1']],
    ['/to/email', { to: [{ email: 'x', name: 'x' }] }, ['/to/0/email']],
    ['/to/*/email', { to: { email: 'x', name: 'x' } }, ['/to/email']],
    ['/a~1b', { 'a/b': 'x' }, ['/a~1b']],
  ])('under %s is found in %j', (pointer, args, paths) =>
    expect(untrusted({ text: '' }, args, { [pointer]: ['user'] })).toEqual(paths),
  );

  it('comes only from the named tool, and not from its echo', () => {
    const result = { text: 'ana@example.com has 3', source: { kind: 'tool_result' }, tool: 'find' };
    const args = { to: ['ana@example.com', 3] };
    const both = ['/to/0', '/to/1'];
    expect(untrusted(result, args, { '/to': ['find'] })).toEqual([]);
    expect(untrusted(result, args, { '/to': ['user', 'search', 'tool_result'] })).toEqual(both);
    expect(untrusted({ ...result, tool: 'user' }, args)).toEqual(both);
    expect(untrusted({ ...result, echoOf: '{"q":"ANA@example.com/x three"}' }, args, { '/to': ['find'] })).toEqual(
      both,
    );
  });
});
