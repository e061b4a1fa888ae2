import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { Config, type ConfigFile } from '#config';
import { cleanJson, Refusal } from '#core';
import { Outbound } from '#outbound';
import { Log } from '#telemetry';
import type { Attributes, Caller } from '../caller.js';
import { EndUsers, isAttribute, isEndUserId, MAX_END_USER_ID_LENGTH } from '../end-users.js';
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

  private async verify(token: string, { keys, issuer, audience, idClaim, attributeClaims }: SignIn): Promise<Caller> {
    const rules = {
      issuer,
      audience,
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
    const claimed = payload[idClaim];
    const id = Number.isSafeInteger(claimed) ? String(claimed) : claimed;
    if (typeof id !== 'string' || !isEndUserId(id)) {
      throw badToken(`its "${idClaim}" is not an id of 1 to ${MAX_END_USER_ID_LENGTH} characters`);
    }
    const caller = await this.endUsers.meet(id, attributeClaims, attributesIn(payload, attributeClaims));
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

function attributesIn(payload: JWTPayload, names: string[]): Attributes {
  const claims = names.map((name) => [name, payload[name]] as const).filter(([, value]) => isAttribute(value));
  return cleanJson(Object.fromEntries(claims) as Attributes);
}

function badToken(reason: string): Refusal {
  return new Refusal('unauthenticated', 'invalid_token', `The token is not valid: ${reason}.`);
}
