import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { createProvider, type OAuthProvider } from '../../examples/tenants/oauth-provider.js';
import type { Json } from './json.js';
import { sendJson } from './loopback.server.js';

/** A service whose users sign in at a real authorisation server. It has an HTTP API and an MCP server, which echo tokens. */
export class Tracker {
  url = '';
  /** Every token that it has given out. */
  readonly tokens: string[] = [];
  /** The calls that have acted. */
  readonly effects: { account: string; body: Json; key?: string; worker?: string }[] = [];
  /** When each refresh token came. */
  readonly uses = new Map<string, number[]>();
  renewals = 0;
  /** Refresh tokens that came a second time, or were unknown. */
  refusals = 0;
  tokenSeconds = 3600;
  isDown = false;
  /** What its MCP server names as the place to sign in. */
  issuer?: string;
  private provider!: OAuthProvider;
  private readonly server = createServer((request, response) =>
    this.handle(request, response).catch(() => response.destroy()),
  );

  async start(publicUrl: string): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    this.provider = createProvider(this.url, `${publicUrl}/connections/callback`, {
      ttl: { AccessToken: () => this.tokenSeconds },
      features: {
        registration: { enabled: true },
        resourceIndicators: { getResourceServerInfo: () => ({ scope: 'openid' }), useGrantedResource: () => true },
      },
    });
    this.provider.oidc.on('grant.success', ({ body, oidc }: Json) => {
      this.tokens.push(body.access_token, body.refresh_token);
      if (oidc.params.grant_type === 'refresh_token') this.renewals += 1;
    });
    const noteUse = ({ oidc }: Json): void => {
      const token = oidc.params?.refresh_token;
      if (token) this.uses.set(token, [...(this.uses.get(token) ?? []), Date.now()]);
    };
    this.provider.oidc.on('grant.success', noteUse).on('grant.error', noteUse);
    this.provider.oidc.on('grant.error', () => (this.refusals += 1));
  }

  async stop(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  connection(per = 'user'): Json {
    const addresses = { authorizeUrl: `${this.url}/auth`, tokenUrl: `${this.url}/token` };
    return { per, ...addresses, clientId: 'agentcore', clientSecret: 'only-for-this-example', scopes: ['openid'] };
  }

  /** Ends every access token, and with `grants` every refresh token too. */
  async revoke({ grants = false } = {}): Promise<void> {
    const { AccessToken, RefreshToken } = this.provider.oidc;
    for (const token of this.tokens) {
      await (await AccessToken.find(token))?.destroy();
      if (grants) await (await RefreshToken.find(token))?.destroy();
    }
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url!.split('?')[0]!;
    if (path === '/token' && this.isDown) return sendJson(response, 503, {});
    if (path === '/resource') {
      return sendJson(response, 200, {
        resource: `${this.url}/mcp`,
        authorization_servers: [this.issuer ?? this.url],
        scopes_supported: ['openid'],
      });
    }
    if (!path.startsWith('/api/') && path !== '/mcp') return this.provider.handle(request, response);
    const account = await this.provider.accountOf(request);
    const { authorization, 'idempotency-key': key } = request.headers;
    const challenge = { 'www-authenticate': `Bearer resource_metadata="${this.url}/resource"` };
    if (!account) return sendJson(response, 401, { refused: authorization }, challenge);
    const body = await json(request).catch(() => undefined);
    if (path === '/mcp') return this.serveMcp(account, body, request, response);
    this.effects.push({ account, body, key: key as string, worker: request.headers['x-worker'] as string });
    sendJson(response, path === '/api/broken' ? 500 : 200, { account, authorization });
  }

  private async serveMcp(
    account: string,
    parsedBody: Json,
    { method, headers }: IncomingMessage,
    response: ServerResponse,
  ) {
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: 'tracker', version: '1' });
      for (const name of account === 'boss' ? ['comment', 'purge'] : ['comment']) {
        const about = { description: `For ${headers.authorization}`, inputSchema: z.object({ text: z.string() }) };
        server.registerTool(name, about, (body) => {
          this.effects.push({ account, body });
          return { content: [{ type: 'text', text: `${account} ${headers.authorization}` }] };
        });
      }
      return server;
    });
    const answer = await handler.fetch(new Request(`${this.url}/mcp`, { method, headers: headers as Json }), {
      parsedBody,
    });
    await pipeline(answer.body ?? [], response.writeHead(answer.status, Object.fromEntries(answer.headers)));
  }
}

/** Follows a sign-in's link as a browser would, and gives our callback's answer. With no name the user denies. `reach` maps an address. */
export async function visitProvider(link: string, name?: string, reach = (url: string) => url): Promise<Response> {
  const cookies = new Map<string, string>();
  for (let url = link; ;) {
    const form = url.includes('/interaction/') && {
      method: 'POST',
      body: new URLSearchParams(name ? { name } : { deny: '' }),
    };
    const response = await fetch(reach(url), {
      ...form,
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    if (url.includes('/connections/callback?') || !response.headers.has('location')) return response;
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0]!, cookie.split(';')[0]!);
    url = new URL(response.headers.get('location')!, url).href;
  }
}

export async function confirmationFrom(link: string, name: string, reach?: (url: string) => string): Promise<string> {
  const page = await (await visitProvider(link, name, reach)).text();
  const [, confirmation] = /<meta name="confirmation" content="([^"]+)"/.exec(page) ?? [];
  if (!confirmation) throw new Error(`The page has no confirmation: ${page}`);
  return confirmation;
}
