import { StartError } from '#core';

type Variables = Record<string, string | undefined>;

export interface Proxies {
  http?: string;
  https?: string;
  /** Hosts, domains, addresses and ranges that are reached directly. */
  exceptions: string[];
}

const PROTOCOLS = ['http:', 'https:', 'socks:', 'socks5:'];

/** Reads `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. As in curl, the lower-case spelling wins. */
export function proxiesIn(variables: Variables): Proxies {
  const read = (name: string): string | undefined => variables[name.toLowerCase()] || variables[name];
  return {
    http: addressOf('HTTP_PROXY', read('HTTP_PROXY')),
    https: addressOf('HTTPS_PROXY', read('HTTPS_PROXY')),
    exceptions: read('NO_PROXY')?.match(/[^\s,]+/g) ?? [],
  };
}

/** The same settings for a program that we start, in both spellings, since programs differ in which they read. */
export function proxyVariables({ http, https, exceptions }: Proxies): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries({ HTTP_PROXY: http, HTTPS_PROXY: https, NO_PROXY: exceptions.join() })) {
    if (!value) continue;
    variables[name] = value;
    variables[name.toLowerCase()] = value;
  }
  return variables;
}

function addressOf(name: string, value: string | undefined): string | undefined {
  if (!value) return undefined;
  // With SOCKS it is always the proxy that resolves a name, which is all that the "h" asks for.
  const address = value.includes('://') ? value.replace(/^socks5h:/, 'socks5:') : `http://${value}`;
  if (URL.canParse(address) && PROTOCOLS.includes(new URL(address).protocol)) return address;
  throw new StartError(
    `${name} must be a URL such as http://proxy:3128, with special characters in a password percent-encoded.`,
  );
}
