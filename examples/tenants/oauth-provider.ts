// A real authorisation server, which takes any name with no password. It stands for GitHub, Jira or your own.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider, { type Configuration } from 'oidc-provider';

const HOUR = 3600;
const FORM = `<!doctype html><html lang="en"><title>Tracker</title><form method="post">
  <label>Your name at the tracker <input name="name"></label>
  <button name="allow">Allow</button> <button name="deny">Deny</button>
</form></html>`;

export interface OAuthProvider {
  oidc: Provider;
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Whose live token a request carries. */
  accountOf(request: IncomingMessage): Promise<string | undefined>;
}

export function createProvider(url: string, redirectUri: string, more: Configuration = {}): OAuthProvider {
  const oidc = new Provider(url, {
    clients: [
      {
        client_id: 'agentcore',
        client_secret: 'only-for-this-example',
        redirect_uris: [redirectUri],
        grant_types: ['authorization_code', 'refresh_token'],
      },
    ],
    rotateRefreshToken: true,
    issueRefreshToken: () => true,
    expiresWithSession: () => false,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomBytes(32).toString('hex')] },
    ...more,
    features: { devInteractions: { enabled: false }, ...more.features },
    ttl: {
      AccessToken: HOUR,
      IdToken: HOUR,
      RefreshToken: HOUR,
      Interaction: HOUR,
      Session: HOUR,
      Grant: HOUR,
      ...more.ttl,
    },
  });
  const serve = oidc.callback();

  async function askUser(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === 'GET') return void response.setHeader('Content-Type', 'text/html').end(FORM);
    const form = new URLSearchParams(await text(request));
    if (form.has('deny')) return oidc.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await oidc.interactionDetails(request, response);
    const accountId = form.get('name') || 'somebody';
    const grant = new oidc.Grant({ accountId, clientId: String(params.client_id) });
    grant.addOIDCScope(String(params.scope));
    if (typeof params.resource === 'string') grant.addResourceScope(params.resource, String(params.scope));
    await oidc.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  return {
    oidc,
    handle: (request, response) => (request.url?.startsWith('/interaction/') ? askUser : serve)(request, response),
    accountOf: async ({ headers }) =>
      (await oidc.AccessToken.find(headers.authorization?.slice('Bearer '.length) ?? ''))?.accountId,
  };
}
