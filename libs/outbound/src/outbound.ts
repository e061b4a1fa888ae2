import { BlockList, isIP } from 'node:net';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, type RequestInit as UndiciRequestInit } from 'undici';
import type { Proxies } from './proxies.js';

// Whoever makes a request gives it a signal, and that is its only limit in time.
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/** The one way out over HTTP, so that every request honours the proxy settings. */
export class Outbound {
  private readonly direct = new Agent(NO_TIMEOUTS);
  private readonly proxied?: EnvHttpProxyAgent;
  /** The exceptions that are IP addresses or ranges. undici compares only names. */
  private readonly directAddresses = new BlockList();

  constructor(readonly proxies: Proxies) {
    const { http = '', https = '', exceptions } = proxies;
    if (!http && !https) return;
    this.proxied = new EnvHttpProxyAgent({
      ...NO_TIMEOUTS,
      httpProxy: http,
      httpsProxy: https,
      noProxy: exceptions.includes('*') ? '*' : exceptions.join(),
      // Most proxies tunnel only to port 443, so plain HTTP is handed to them as it is.
      proxyTunnel: false,
    });
    for (const exception of exceptions) this.exceptRange(exception);
  }

  readonly fetch = (url: string | URL, init: RequestInit = {}): Promise<Response> => {
    const options = { ...init, dispatcher: this.dispatcherFor(new URL(url)) } as UndiciRequestInit;
    return fetch(url, options) as Promise<unknown> as Promise<Response>;
  };

  /** For a request that needs less than `fetch` gives, and should cost less. */
  dispatcherFor({ hostname }: URL): Dispatcher {
    if (!this.proxied) return this.direct;
    const host = hostname.replace(/^\[|\]$/g, '');
    const family = familyOf(host);
    return family && this.directAddresses.check(host, family) ? this.direct : this.proxied;
  }

  async close(): Promise<void> {
    await Promise.all([this.direct.destroy(), this.proxied?.destroy()]);
  }

  private exceptRange(exception: string): void {
    const [, address = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(exception) ?? [];
    const family = familyOf(address);
    if (!family) return;
    const addressBits = family === 'ipv4' ? 32 : 128;
    this.directAddresses.addSubnet(address, Math.min(Number(bits ?? addressBits), addressBits), family);
  }
}

function familyOf(host: string): 'ipv4' | 'ipv6' | undefined {
  const version = isIP(host);
  if (!version) return undefined;
  return version === 4 ? 'ipv4' : 'ipv6';
}
