/**
 * Runs inside the sandbox, before the script, and gives the functions by which the host drives it. Only text crosses
 * between the two, and nothing of the host's is in the script's reach.
 */
export const PRELUDE = `(() => {
  const { parse, stringify } = JSON;
  const MOST_LOGGED = 100000;
  const awaited = [];
  let calls = [];
  let logged = '';
  let end;

  const asJson = (value) => stringify(value, (_, inner) => {
    if (inner instanceof Map) return Object.fromEntries(inner);
    if (inner instanceof Set) return [...inner];
    return typeof inner === 'bigint' || inner instanceof Error ? String(inner) : inner;
  });

  function call(name, args) {
    // Made here, so that it has the line of the call.
    const error = new Error();
    return new Promise((resolve, reject) => {
      calls.push({ name, arguments: asJson(args ?? {}) ?? 'null' });
      awaited.push({ resolve, reject, error });
    });
  }

  function log(...values) {
    if (logged.length > MOST_LOGGED) return;
    logged += values.map((value) => (typeof value === 'object' && !(value instanceof Error) ? asJson(value) : String(value))).join(' ') + '\\n';
  }

  function explain(error) {
    const line = /script\\.js:(\\d+)/.exec(error?.stack)?.[1];
    const said = error instanceof Error ? String(error) : 'It threw ' + asJson(error);
    return (line ? 'Line ' + line + ': ' : '') + said;
  }

  // QuickJS would ignore a locale or a time zone, and give a wrong day or order.
  for (const { prototype } of [Date, Number, String, Array]) {
    for (const name of Object.getOwnPropertyNames(prototype).filter((name) => /locale/i.test(name))) {
      const plain = prototype[name];
      prototype[name] = function (...given) {
        const options = given.slice(name === 'localeCompare' ? 1 : 0);
        if (options.some((option) => option !== undefined)) throw new RangeError(name + ' has no locales or time zones here.');
        return plain.apply(this, given);
      };
    }
  }

  globalThis.console = { log, info: log, warn: log, error: log, debug: log };
  globalThis.tools = new Proxy({}, { get: (_, name) => (typeof name === 'string' && name !== 'then' && name !== 'toJSON' ? (args) => call(name, args) : undefined) });
  globalThis.files = {
    list: () => call('files.list'),
    text: (id) => call('files.text', { id }),
    create: (name, text) => call('files.create', { name, text }),
  };

  return {
    start(script) {
      script().then((value) => asJson(value) ?? 'null').then(
        (text) => (end = { as: 'returned', text }),
        (error) => (end = { as: 'threw', text: explain(error) }),
      );
    },
    fail(error) {
      end = { as: 'threw', text: explain(error) };
    },
    deliver(index, text, isJson, code) {
      const { resolve, reject, error } = awaited[index];
      if (code) reject(Object.assign(error, { message: text, code }));
      else resolve(isJson ? parse(text) : text);
    },
    take() {
      const progress = stringify({ calls, end: end && { ...end, logged } });
      calls = [];
      return progress;
    },
  };
})()`;
