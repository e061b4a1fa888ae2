import * as oauth from 'oauth4webapi';
import { isObject, Refusal } from '#core';
import type { Outbound } from '#outbound';
import type { OAuthTokens } from './credentials.js';

/** An authorisation server, and this server's client there. */
export interface ProviderDetails {
  /** Known only if it was discovered. */
  issuer?: string;
  authorizeUrl?: string;
  tokenUrl: string;
  clientId: string;
  clientSecret?: string;
  clientAuth: 'post' | 'basic';
  scopes?: string[];
  /** The MCP server that its tokens are for. */
  resource?: string;
}

/** Well inside the lease of a renewal. */
export const PROVIDER_TIMEOUT_MS = 10_000;

/** With these the fault is ours or the provider's, so the user's grant may still be good. */
const NOT_THE_GRANTS_FAULT = [
  'invalid_client',
  'incorrect_client_credentials',
  'unauthorized_client',
  'server_error',
  'temporarily_unavailable',
  'slow_down',
  'unsupported_grant_type',
  // Slack's.
  'bad_client_secret',
  'invalid_client_id',
  'internal_error',
  'fatal_error',
  'ratelimited',
  'service_unavailable',
];

export class GrantRefused extends Error {}

export function providerDown(connection: string, cause: string): Refusal {
  return new Refusal(
    'unavailable',
    'provider_unavailable',
    `The sign-in service of ${connection} is not working: ${cause}. Try again later.`,
    { cause },
  );
}

/** OAuth's code flow with PKCE. None of a provider's own words get out of here, since they may quote a token. */
export class Provider {
  private readonly client: oauth.Client;

  constructor(
    private readonly connection: string,
    private readonly details: ProviderDetails,
    private readonly redirectUri: string,
    private readonly outbound: Outbound,
  ) {
    this.client = { client_id: details.clientId };
  }

  async authorizeUrl(state: string, verifier: string): Promise<string> {
    const { authorizeUrl, clientId, scopes = [], resource } = this.details;
    const url = new URL(authorizeUrl!);
    const parameters = {
      response_type: 'code',
      client_id: clientId,
      redirect_uri: this.redirectUri,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      scope: scopes.join(' '),
      // OpenID Connect ignores that scope without it.
      prompt: scopes.includes('offline_access') && !url.searchParams.has('prompt') && 'consent',
      resource,
    };
    for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
    return url.href;
  }

  /** `returned` is the callback's query. Its state has been checked. */
  exchange(returned: URLSearchParams, verifier: string): Promise<OAuthTokens> {
    const server = this.server(returned.get('iss'));
    return this.askForTokens(async (authentication, options) => {
      const checked = oauth.validateAuthResponse(server, this.client, returned, oauth.skipStateCheck);
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        this.client,
        authentication,
        checked,
        this.redirectUri,
        verifier,
        options,
      );
      return oauth.processAuthorizationCodeResponse(server, this.client, await this.accepted(response));
    });
  }

  async renew(refreshToken: string): Promise<OAuthTokens> {
    const server = this.server();
    const tokens = await this.askForTokens(async (authentication, options) => {
      const response = await oauth.refreshTokenGrantRequest(server, this.client, authentication, refreshToken, options);
      return oauth.processRefreshTokenResponse(server, this.client, await this.accepted(response));
    });
    return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
  }

  /** The config names no issuer, so there is none to compare a callback's with. */
  private server(claimedIssuer?: string | null): oauth.AuthorizationServer {
    const { issuer, tokenUrl } = this.details;
    return { issuer: issuer ?? claimedIssuer ?? tokenUrl, token_endpoint: tokenUrl };
  }

  private async askForTokens(
    ask: (
      authentication: oauth.ClientAuth,
      options: oauth.TokenEndpointRequestOptions,
    ) => Promise<oauth.TokenEndpointResponse>,
  ): Promise<OAuthTokens> {
    const { clientSecret, clientAuth, resource } = this.details;
    const withSecret = clientAuth === 'basic' ? basicAuthentication : oauth.ClientSecretPost;
    const options: oauth.TokenEndpointRequestOptions = {
      [oauth.customFetch]: this.outbound.fetch,
      // The operator wrote the address, or discovery has checked it.
      [oauth.allowInsecureRequests]: true,
      additionalParameters: resource ? { resource } : {},
      signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
    };
    try {
      const { access_token, refresh_token, expires_in } = await ask(
        clientSecret ? withSecret(clientSecret) : oauth.None(),
        options,
      );
      return {
        accessToken: access_token,
        refreshToken: refresh_token,
        expiresAt: expires_in ? Date.now() + expires_in * 1000 : undefined,
      };
    } catch (error) {
      if (error instanceof GrantRefused || error instanceof Refusal) throw error;
      throw providerDown(
        this.connection,
        error instanceof oauth.OperationProcessingError ? 'its answer is not OAuth' : 'it gave no answer',
      );
    }
  }

  /** Some providers refuse with a 200. */
  private async accepted(response: Response): Promise<Response> {
    const body: unknown = await response.json().catch(() => undefined);
    const { error, ...tokens } = isObject(body) ? body : {};
    if (response.ok && error === undefined) return Response.json(inStandardForm(tokens));
    const code = NOT_THE_GRANTS_FAULT.find((known) => known === error);
    if (typeof error === 'string' && !code && [200, 400, 401, 403].includes(response.status)) throw new GrantRefused();
    throw providerDown(this.connection, code ?? `it answered ${response.status}`);
  }
}

/**
 * Only what we use, since providers break the standard in the rest: Twitch lists its scopes, and Slack has its own
 * types of token, with the user's under `authed_user`. An ID token we could not check.
 */
function inStandardForm(body: Record<string, unknown>): object {
  const { access_token, refresh_token, expires_in } =
    isObject(body.authed_user) && body.authed_user.access_token ? body.authed_user : body;
  return {
    access_token,
    refresh_token: refresh_token || undefined,
    expires_in: expires_in || undefined,
    token_type: 'bearer',
  };
}

/** The library's own also escapes "-", "_" and ".", which some providers don't decode. */
function basicAuthentication(secret: string): oauth.ClientAuth {
  return (_, { client_id }, __, headers) =>
    headers.set('authorization', `Basic ${btoa([client_id, secret].map(encodeURIComponent).join(':'))}`);
}
