// Reads the mcp.json of other clients. A key that is not known here is passed on, for the schema to refuse.
import { isObject } from '#core';
import type { ConfigDocument, KeyPath, Report } from './json-document.js';
import { MAX_COMMAND_TOOL_SECONDS, MAX_SERVER_NAME_LENGTH } from './outside-tools.js';

/** These only steer the other client's own screens. */
const IGNORED_IN_FILE = ['$schema', 'inputs', 'globalShortcut', 'preferences'];
const IGNORED_IN_SERVER = [
  ...['autoApprove', 'alwaysAllow', 'trust'],
  ...['name', 'title', 'description', 'note', 'icon', 'gallery', 'version', 'source', 'dev', 'watchPaths'],
];

const KEYS = new Map([
  ['serverUrl', 'url'],
  ['httpUrl', 'url'],
  ['transport', 'type'],
  ['transportType', 'type'],
  ['enabledTools', 'includeTools'],
  ['disabledTools', 'excludeTools'],
]);

/** By their letters alone, in lower case. */
const TYPES = new Map([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['http', 'http'],
  ['streamablehttp', 'http'],
  ['remote', 'http'],
  ['sse', 'sse'],
]);

const SECONDS_IN_HOUR = 3600;
const MS_IN_SECOND = 1000;
const LEAST_PLAUSIBLE_MS = 5000;

/** Puts a config file into our own spelling, and remembers where each renamed key was written. */
export class Respelling {
  private readonly origins = new Map<string, KeyPath>();

  constructor(
    private readonly document: ConfigDocument,
    private readonly report: Report,
  ) {}

  respell(): unknown {
    const { value } = this.document;
    if (!isObject(value)) return value;
    const file = new Map(Object.entries(value).filter(([key]) => !IGNORED_IN_FILE.includes(key)));
    const servers = new Map<string, unknown>();
    for (const section of ['mcpServers', 'servers']) {
      const entries = file.get(section);
      if (!isObject(entries)) continue;
      file.delete(section);
      for (const [name, entry] of Object.entries(entries)) this.addServer(servers, [section, name], entry);
    }
    return { mcpServers: Object.fromEntries(servers), ...Object.fromEntries(file) };
  }

  /** The path in the file of what our spelling has at `keys`. */
  asWritten(keys: KeyPath): KeyPath {
    for (let length = keys.length; length > 0; length -= 1) {
      const origin = this.origins.get(JSON.stringify(keys.slice(0, length)));
      if (origin) return [...origin, ...keys.slice(length)];
    }
    return keys;
  }

  private addServer(servers: Map<string, unknown>, written: [string, string], entry: unknown): void {
    if (isObject(entry) && (entry.disabled === true || entry.enabled === false)) return;
    const name = legalName(written[1]);
    if (servers.has(name)) return this.report(written, `: another server is also called ${name}. Rename one`);
    this.origins.set(JSON.stringify(['mcpServers', name]), written);
    servers.set(name, isObject(entry) ? this.respellServer(name, written, entry) : entry);
  }

  private respellServer(name: string, written: KeyPath, entry: Record<string, unknown>): unknown {
    const server = new Map<string, unknown>();
    const hasCommand = entry.command !== undefined;
    for (const [key, value] of Object.entries(entry)) {
      if (saysNothing(key, value)) continue;
      const ourKey = key === 'tools' && Array.isArray(value) ? 'includeTools' : (KEYS.get(key) ?? key);
      const keys = [...written, key];
      const isTimeout = ourKey === 'timeout' && typeof value === 'number';
      const ourValue = isTimeout ? this.withUnit(value, hasCommand, keys) : this.respellValue(ourKey, value, keys);
      if (server.has(ourKey) && server.get(ourKey) !== ourValue) {
        this.report(keys, `: another key already gives this server's ${ourKey}. Keep one`);
        continue;
      }
      this.origins.set(JSON.stringify(['mcpServers', name, ourKey]), keys);
      server.set(ourKey, ourValue);
    }
    return Object.fromEntries(server);
  }

  private respellValue(key: string, value: unknown, keys: KeyPath): unknown {
    const asText = (item: unknown, itemKey: string | number): unknown =>
      typeof item === 'number' || typeof item === 'boolean'
        ? (this.document.sourceOf([...keys, itemKey]) ?? String(item))
        : item;

    if (key === 'type' && typeof value === 'string')
      return TYPES.get(value.toLowerCase().replace(/[-_ ]/g, '')) ?? value;
    if (key === 'args' && Array.isArray(value)) return value.map(asText);
    if ((key === 'env' || key === 'headers') && isObject(value)) {
      const given = Object.entries(value).filter(([, item]) => item !== null);
      return Object.fromEntries(given.map(([name, item]) => [name, asText(item, name)]));
    }
    return value;
  }

  /** Some clients count seconds, as we do, and some milliseconds. Those are written in round thousands. */
  private withUnit(timeout: number, hasCommand: boolean, keys: KeyPath): number | string | undefined {
    // A server with a URL can't be given anything near a thousand seconds.
    if (!hasCommand) return timeout >= MS_IN_SECOND ? `${timeout}ms` : timeout;
    if (timeout > MAX_COMMAND_TOOL_SECONDS) return `${timeout}ms`;
    if (timeout <= 0 || timeout % MS_IN_SECOND !== 0) return timeout;
    if (timeout >= LEAST_PLAUSIBLE_MS && timeout % SECONDS_IN_HOUR !== 0) return `${timeout}ms`;
    this.report(keys, ': it could be seconds or milliseconds. Give it a unit, as in "1500ms" or "90s"');
    return undefined;
  }
}

function saysNothing(key: string, value: unknown): boolean {
  if (IGNORED_IN_SERVER.includes(key)) return true;
  if (key === 'disabled' || key === 'enabled') return typeof value === 'boolean';
  // Some clients write these for both kinds of server.
  const isEmpty = value === null || (typeof value === 'object' && Object.keys(value).length === 0);
  return isEmpty && ['args', 'env', 'headers', 'cwd'].includes(key);
}

/** A name that can start a tool's: `My Files` gives `My_Files`. A long one loses its leading namespaces first. */
function legalName(written: string): string {
  if (/^[\w-]*$/.test(written) && written.length <= MAX_SERVER_NAME_LENGTH) return written;
  const parts = written.split(/[./]/);
  while (parts.length > 1 && parts.join('_').length > MAX_SERVER_NAME_LENGTH) parts.shift();
  const words = parts.join('_').match(/[a-z\d-]+/gi);
  return words ? words.join('_').slice(0, MAX_SERVER_NAME_LENGTH).replace(/_$/, '') : written;
}
