import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { SignJWT } from 'jose';
import type { Json } from './json.js';

/** One key of a team's own sign-in. */
export function signingKey() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const header = { alg: 'ES256', kid: randomUUID() };
  const usual = { iss: 'shop', aud: 'agents', exp: Math.floor(Date.now() / 1000) + 600 };
  return {
    published: { ...publicKey.export({ format: 'jwk' }), ...header },
    sign: (claims: Json) => new SignJWT({ ...usual, ...claims }).setProtectedHeader(header).sign(privateKey),
  };
}
