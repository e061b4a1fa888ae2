import { blankerOf, type McpServerConfig } from '#config';
import { isObject, messageOf, shorten } from '#core';
import type { Outbound } from '#outbound';
import { isOffered } from './tool-filter.js';

const REASON_TOKENS = 200;
const SCRIPT_OR_FLAG = /^[\w./@-]+\.([cm]?[jt]s|py|sh|jar)$|^--[a-z-]+$/;

/** Connects once, and gives the server's own names for the tools on offer. A rejection holds no secret. */
export async function probeMcpServer(declared: McpServerConfig, outbound: Outbound): Promise<{ tools: string[] }> {
  const { Connection } = await import('./connection.js');
  let lastStderr = '';
  const connection = new Connection(declared, outbound, {
    onClose: () => undefined,
    onDoubt: () => undefined,
    onError: () => undefined,
    onStderr: (line) => (lastStderr = line.trim() || lastStderr),
  });
  const outcome = await connection.listTools().catch(messageOf);
  // Closing first lets the last of its stderr arrive.
  await connection.close();
  if (typeof outcome === 'string') {
    const reason = lastStderr ? `${outcome}. Its last line on stderr: ${lastStderr}` : outcome;
    throw new Error(shorten(redact(reason, declared), REASON_TOKENS));
  }
  const names = (outcome ?? []).flatMap((tool) => (isObject(tool) && typeof tool.name === 'string' ? tool.name : []));
  return { tools: names.filter((name) => name && isOffered(name, declared)) };
}

/** Blanks whatever the server was given, whole and in parts, since any of it may have come from a variable. */
function redact(text: string, declared: McpServerConfig): string {
  const given =
    'url' in declared
      ? [declared.url, ...Object.values(declared.headers)]
      : [...Object.values(declared.env), ...declared.args.filter((argument) => !SCRIPT_OR_FLAG.test(argument))];
  return blankerOf(given.flatMap((value) => [value, ...value.split(/\s/), ...value.split(/[\s=:@/?&]/)]))(text);
}
