import type { OAuthTokens } from './credentials.js';

/** Blanks these tokens, as they are and as JSON, an address or Base64 would spell them. */
export function withoutTokens(text: string, held: readonly OAuthTokens[]): string {
  const tokens = held.flatMap(({ accessToken, refreshToken }) => [accessToken, refreshToken ?? []].flat());
  const spellings = tokens.flatMap((token) => {
    const inJson = JSON.stringify(token).slice(1, -1);
    const inBase64 = [token, `Bearer ${token}`].map((whole) =>
      Buffer.from(whole).toString('base64').replace(/=+$/, ''),
    );
    return [token, inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(token), ...inBase64];
  });
  return spellings
    .sort((a, b) => b.length - a.length)
    .reduce((shown, spelling) => shown.replaceAll(spelling, '[redacted]'), text);
}
