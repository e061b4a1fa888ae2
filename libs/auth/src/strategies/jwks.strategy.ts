import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { Config, type ConfigFile } from '#config';
import { cleanJson, Refusal, valueAt } from '#core';
import { Outbound } from '#outbound';
import { Log } from '#telemetry';
import type { Attributes, Caller } from '../caller.js';
import { EndUsers, isAttribute, isEndUserId, MAX_END_USER_ID_LENGTH, MAX_PROFILE_BYTES } from '../end-users.js';
import { bearerOf, CredentialStrategy } from './credential.strategy.js';

const ASYMMETRIC = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
  'Ed25519',
];
/** An unknown key makes us fetch the set again, but no more often than this. */
const REFETCH_MS = 5000;
const CLOCK_SKEW_SECONDS = 5;

type SignIn = NonNullable<ConfigFile['endUsers']> & { keys: JWTVerifyGetKey };

/** An end user's token from the team's own sign-in. */
@Injectable()
export class JwksStrategy extends CredentialStrategy {
  private readonly signIn?: SignIn;

  constructor(
    private readonly endUsers: EndUsers,
    { file }: Config,
    outbound: Outbound,
    log: Log,
  ) {
    super();
    if (file.endUsers) this.signIn = { ...file.endUsers, keys: publishedKeys(file.endUsers.jwksUrl, outbound, log) };
  }

  identify(request: Request): Promise<Caller> | undefined {
    const token = bearerOf(request);
    return token && this.signIn ? this.verify(token, this.signIn) : undefined;
  }

  private async verify(token: string, signIn: SignIn): Promise<Caller> {
    const { keys, issuer, idClaim, tenantClaim, attributeClaims, privateClaims } = signIn;
    const rules = {
      issuer,
      algorithms: ASYMMETRIC,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_SKEW_SECONDS,
    };
    const { payload } = await jwtVerify(token, keys, rules).catch((error: unknown) => {
      if (error instanceof Refusal) throw error;
      const isClaim = error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired;
      throw badToken(
        isClaim ? `its "${error.claim}" is missing, wrong or past` : 'it has expired, or its signature is unknown',
      );
    });
    requireClaims(payload, signIn);
    const key = { id: idIn(payload, idClaim), tenant: tenantClaim && idIn(payload, tenantClaim) };
    const attributes = claimsIn(payload, attributeClaims, isAttribute) as Attributes;
    const kept = privateClaims.length ? claimsIn(payload, privateClaims, (value) => value !== undefined) : undefined;
    if (Buffer.byteLength(JSON.stringify(kept ?? {})) > MAX_PROFILE_BYTES)
      throw badToken(`its private claims take over ${MAX_PROFILE_BYTES} bytes`);
    const caller = await this.endUsers.meet(key, attributeClaims, attributes, kept);
    return { ...caller, expiresAt: payload.exp };
  }
}

function publishedKeys(url: string, outbound: Outbound, log: Log): JWTVerifyGetKey {
  const keys = createRemoteJWKSet(new URL(url), { cooldownDuration: REFETCH_MS, [customFetch]: outbound.fetch });
  return (header, token) =>
    keys(header, token).catch((error: unknown) => {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      // Not a 401, which would sign the customer out.
      log.warn("The keys at endUsers.jwksUrl can't be read", { error });
      throw new Refusal(
        'unavailable',
        'sign_in_unavailable',
        "The token can't be checked just now. Try again shortly.",
      );
    });
}

/** A claim that is a list must hold the value. */
function requireClaims(payload: JWTPayload, { audience, audienceClaim, requiredClaims }: SignIn): void {
  for (const [name, wanted] of [[audienceClaim, audience] as const, ...Object.entries(requiredClaims)]) {
    if (![valueAt(payload, name)].flat().includes(wanted)) throw badToken(`its "${name}" is missing or wrong`);
  }
}

function idIn(payload: JWTPayload, claim: string): string {
  const claimed = valueAt(payload, claim);
  const id = Number.isSafeInteger(claimed) ? String(claimed) : claimed;
  if (typeof id === 'string' && isEndUserId(id)) return id;
  throw badToken(`its "${claim}" is not an id of 1 to ${MAX_END_USER_ID_LENGTH} characters`);
}

function claimsIn(payload: JWTPayload, names: string[], isWanted: (value: unknown) => boolean): object {
  const claims = names.map((name) => [name, valueAt(payload, name)] as const).filter(([, value]) => isWanted(value));
  return cleanJson(Object.fromEntries(claims));
}

function badToken(reason: string): Refusal {
  return new Refusal('unauthenticated', 'invalid_token', `The token is not valid: ${reason}.`);
}
