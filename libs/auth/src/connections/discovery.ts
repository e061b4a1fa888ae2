import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  registerClient,
} from '@modelcontextprotocol/client';
import type { ConnectionConfig } from '#config';
import type { Outbound } from '#outbound';
import { PROVIDER_TIMEOUT_MS, type ProviderDetails } from './provider.js';

const PROBE = {
  method: 'POST',
  headers: { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' },
  body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
};

/** Asks an MCP server where its users sign in, and registers there unless the config has a client. */
export async function discover(
  serverUrl: string,
  declared: ConnectionConfig,
  redirectUri: string,
  outbound: Outbound,
): Promise<ProviderDetails> {
  // The server chooses these addresses, and could otherwise send us to anything inside the network.
  const checked = (url: string | URL): string => {
    const { protocol, origin, href } = new URL(url);
    if (protocol === 'https:' || origin === new URL(serverUrl).origin) return href;
    throw new Error(`it names ${origin}, which is neither HTTPS nor its own origin`);
  };
  const fetchFn = async (url: string | URL, init?: RequestInit): Promise<Response> =>
    outbound.fetch(checked(url), { ...init, redirect: 'manual', signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS) });

  const challenge = await fetchFn(serverUrl, PROBE);
  await challenge.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(challenge);
  const found = await discoverOAuthServerInfo(serverUrl, { resourceMetadataUrl, fetchFn });
  const { authorizationServerUrl, authorizationServerMetadata: metadata, resourceMetadata } = found;
  if (!metadata) throw new Error('it does not say where its users sign in');
  const resource = resourceMetadata?.resource ?? serverUrl.replace(/[?#].*/s, '');
  if (!checkResourceAllowed({ requestedResource: serverUrl, configuredResource: resource }))
    throw new Error('it asks for tokens that are for another server');

  const needed = scope?.split(' ') ?? resourceMetadata?.scopes_supported;
  // Without it, some servers give no refresh token.
  const lasting = metadata.scopes_supported?.filter((each) => each === 'offline_access') ?? [];
  const scopes = declared.scopes ?? (needed && [...new Set([...needed, ...lasting])]);
  const addresses = {
    authorizeUrl: checked(metadata.authorization_endpoint),
    tokenUrl: checked(metadata.token_endpoint),
  };
  const details = { issuer: metadata.issuer, ...addresses, scopes, resource };
  const { clientId, clientSecret, clientAuth } = declared;
  if (clientId) return { ...details, clientId, clientSecret, clientAuth };

  const supported = metadata.token_endpoint_auth_methods_supported;
  const method =
    ['none', 'client_secret_post'].find((each) => supported?.includes(each) ?? true) ?? 'client_secret_basic';
  const clientMetadata = {
    client_name: 'AgentCore',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: method,
  };
  const client = await registerClient(authorizationServerUrl, { metadata, clientMetadata, fetchFn });
  const isBasic = client.token_endpoint_auth_method === 'client_secret_basic';
  return {
    ...details,
    clientId: client.client_id,
    clientSecret: client.client_secret,
    clientAuth: isBasic ? 'basic' : 'post',
  };
}
