import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { SETTING_NAMES } from './env.js';
import { loadConfig } from './load-config.js';

const folder = mkdtempSync(join(tmpdir(), 'agentcore-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(dotEnv: string | Buffer, json: string | Buffer = '{}') {
  const files = { ENV_FILE: join(folder, '.env'), CONFIG_FILE: join(folder, 'agentcore.json') };
  writeFileSync(files.ENV_FILE, dotEnv);
  writeFileSync(files.CONFIG_FILE, json);
  return loadConfig(files);
}

const SAVED: Record<string, (text: string) => string | Buffer> = {
  'with LF': (text) => text,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with a BOM': (text) => `\ufeff${text}`,
  'as UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'as big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'with stray spaces and blank lines': (text) => text.replace(/^.*$/gm, ' \t$& \n'),
};
const NOT_UTF8: Record<string, (text: string) => Buffer> = {
  'UTF-16 with no BOM': (text) => Buffer.from(text, 'utf16le'),
  'UTF-8 to which PowerShell added a line': (text) => Buffer.concat([Buffer.from(text), Buffer.from(' ', 'utf16le')]),
  'Windows-1252': (text) => Buffer.from(text, 'latin1'),
};
const DOT_ENV = 'PORT=9000\n# PORT is the port\nDATA_DIR=données\nOPENAI_API_KEY=sk-example\n';
const JSON_FILE = '{\n"models": { "café": { "apiKey": "${OPENAI_API_KEY}" } }\n}\n';

describe('.env and the config file', () => {
  it.each(Object.entries(SAVED))('are read %s', (_, save) => {
    const { env, file } = load(save(DOT_ENV), save(JSON_FILE));
    expect(env).toMatchObject({ PORT: 9000, DATA_DIR: 'données', OPENAI_API_KEY: 'sk-example' });
    expect(file.models).toEqual({ café: { apiKey: 'sk-example' } });
  });

  it.each(Object.entries(NOT_UTF8))('are refused as %s', (_, save) => {
    expect(() => load(save(DOT_ENV))).toThrow('.env is not UTF-8 text. Save it as UTF-8.');
    expect(() => load(DOT_ENV, save(JSON_FILE))).toThrow('agentcore.json is not UTF-8 text. Save it as UTF-8.');
  });
});

describe('a line of .env', () => {
  it.each(['DATABASE_URI', 'DATABSE_URL', 'DATABASE_URLS', 'DATABSAE_URL', 'XDATABASE_URL'])(
    'stops the start with the slip %s',
    (name) => {
      expect(() => load(`${name}=x`)).toThrow(`line 1: ${name} is no setting. If you mean DATABASE_URL`);
    },
  );

  it.each(['PORTS', 'OPENAI_API_KEY2', 'DATABASE_NAME', '# DATABASE_URI'])("may have another program's %s", (name) => {
    expect(load(`${name}=x`).env.PORT).toBe(8000);
  });

  it.each([
    ['DATA_DIR = my data ', 'my data'],
    ['DATA_DIR\u00a0=\u00a0data', 'data'],
    ['DATA_DIR=" my data "', 'my data'],
    ["DATA_DIR='data#1' # a comment", 'data#1'],
    ['export DATA_DIR=data', 'data'],
    ['DATA_DIR=C:\\new\\repo', 'C:\\new\\repo'],
    ["DATA_DIR='C:\\new\\repo'", 'C:\\new\\repo'],
    ['DATA_DIR=""', '.data'],
    ['DATA_DIR=north#wind', 'north#wind'],
    ['DATA_DIR=#north#wind\t# a comment', '#north#wind'],
    ['DATA_DIR= # a comment', '.data'],
    ['DATA_DIR="north #wind" # a "comment"', 'north #wind'],
    ['DATA_DIR: data', 'data'],
    ['DATA_DIR=pa$$word$HOME$', 'pa$$word$HOME$'],
    ['ROOT=a#b\nDATA_DIR=${ROOT}/data', 'a#b/data'],
    ['ROOT=\nDATA_DIR="${ROOT:-a}${ROOT-b}${UNSET-c}"', 'ac'],
    ["DATA_DIR='${ROOT}'", '${ROOT}'],
    ['DATA_DIR=$${ROOT}', '${ROOT}'],
    ['OF_ANOTHER_PROGRAM=${UNSET}', '.data'],
    ['SOME_KEY="of another\nprogram"\nset OTHER=1', '.data'],
  ])('%j is read as %j', (line, value) => expect(load(line).env.DATA_DIR).toBe(value));

  it.each([
    ['DATA_DIR hunter2', 'write it as DATA_DIR=value'],
    ['data_dir=hunter2', 'write it as DATA_DIR=value'],
    ['set DATA_DIR=hunter2', 'write it as DATA_DIR=value'],
    ['$env:DATA_DIR = "hunter2"', 'write it as DATA_DIR=value'],
    ['"DATA_DIR=hunter2"', 'write it as DATA_DIR=value'],
    ['DATA_DIR=hunter2${UNSET}', 'DATA_DIR reads UNSET, which is not set'],
    ['DATA_DIR=${UNSET:?hunter2}', 'DATA_DIR has a .* that is not understood'],
    ['DATA_DIR="hunter2', 'DATA_DIR has a stray quote'],
    ['DATA_DIR=“hunter2”', 'DATA_DIR has a stray quote'],
    ['DATA_DIR="C:\\new\\hunter2"', 'DATA_DIR has a line break'],
  ])('%j is refused, without its value', (line, cause) => {
    expect(() => load(`PORT=1\r\n${line}\r\n`)).toThrow(new RegExp(`^(?!.*hunter2).*\\.env, line 2: ${cause}`));
  });
});

it('a variable that is not a setting is read whole, or refused with its line once it is needed', () => {
  const json = '{ "models": { "gpt-5.6-luna": { "apiKey": "${KEY:-none}" } } }';
  expect(load('KEY=north#wind', json).file.models['gpt-5.6-luna'].apiKey).toBe('north#wind');
  expect(() => load('A="1\n2"\nKEY=${UNSET}', json)).toThrow('.env, line 3: KEY reads UNSET');
});

it.each([
  ['LANGFUSE_HOST=http://host.test', 'http://host.test'],
  ['LANGFUSE_HOST=http://host.test\nLANGFUSE_BASEURL=http://old.test', 'http://old.test'],
  [
    'LANGFUSE_BASE_URL=http://new.test\nLANGFUSE_HOST=http://host.test\nLANGFUSE_BASEURL=http://old.test',
    'http://new.test',
  ],
])('%j puts Langfuse at %s', (lines, url) => expect(load(lines).env.LANGFUSE_HOST).toBe(url));

it.each(Object.entries({ SPAN_ONLY: true, span_and_event: true, EVENT_ONLY: false, NO_CONTENT: false, false: false }))(
  'capturing messages as %s is %s for spans',
  (value, isOn) => {
    const name = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT';
    expect(load(`${name}=${value}`).env[name]).toBe(isOn);
  },
);

it('a secret is blanked in JSON too', () => {
  const secret = 'a "quoted" \\ secret of enough characters';
  expect(load(`JWT_SECRET='${secret}'`).withoutSecrets(JSON.stringify({ secret }))).toBe('{"secret":"[redacted]"}');
});

describe('.env.example', () => {
  const example = readFileSync('.env.example', 'utf8');
  const lines = [...example.matchAll(/^(?:# )?(([A-Z_]+)=.*)$/gm)];

  it('has each setting and each variable of Compose, once', () => {
    const compose = readFileSync('docker-compose.yml', 'utf8').matchAll(/(?<=\$\{)\w+/g);
    const names = new Set([...SETTING_NAMES, 'HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', ...[...compose].flat()]);
    expect(lines.map(([, , name]) => name).sort()).toEqual([...names].sort());
  });

  it('shows the real defaults, and changes nothing as it stands', () => {
    const defaults = load('').env;
    expect(load(lines.map(([, line]) => line).join('\n')).env).toEqual(defaults);
    expect(load(example).env).toEqual(defaults);
  });
});
