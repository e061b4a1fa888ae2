/** The share of a token's remaining life after which a new one is asked for. */
const RENEW_AT = 0.8;

interface Held {
  token: Promise<string>;
  renewAt: number;
}

/**
 * A `fetch` that signs each request. It asks for a token at first, before that one expires, and once more if the server
 * refuses it, with that token as the argument. Give it to `AgentCore` and to a chat's transport, and to nothing else.
 */
export function fetchWithToken(getToken: (refused?: string) => Promise<string>): typeof fetch {
  let held: Held | undefined;

  function renew(refused?: string): Held {
    const next = { token: getToken(refused), renewAt: Infinity };
    next.token.then(
      (token) => (next.renewAt = Date.now() + RENEW_AT * (expiryOf(token) - Date.now())),
      () => (next.renewAt = 0),
    );
    return (held = next);
  }

  return async (address, init) => {
    const sendWith = async ({ token }: Held): Promise<Response> => {
      const headers = new Headers(init?.headers);
      headers.set('Authorization', `Bearer ${await token}`);
      return fetch(address, { ...init, headers });
    };
    const used = held && Date.now() < held.renewAt ? held : renew();
    const response = await sendWith(used);
    if (response.status !== 401) return response;
    await response.body?.cancel();
    const refused = await used.token;
    // Requests that are refused together share one new token.
    return sendWith(held === used ? renew(refused) : held!);
  };
}

/** Never, for a token that is no JWT. */
function expiryOf(token: string): number {
  try {
    const claims = atob(token.split('.')[1]!.replaceAll('-', '+').replaceAll('_', '/'));
    return ((JSON.parse(claims) as { exp?: number }).exp ?? Infinity) * 1000;
  } catch {
    return Infinity;
  }
}
