import { createHash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Refusal } from '#core';
import { Database } from '#database';
import { Log } from '#telemetry';
import { TEAM_USER_ID } from '../caller.js';
import type { User } from '../user.entity.js';
import { Credentials, type OAuthTokens, type Slot } from './credentials.js';
import { GrantRefused } from './provider.js';
import { Providers } from './providers.js';
import { Vault } from './vault.js';

export const SIGN_IN_SECONDS = 24 * 60 * 60;
const CONFIRM_MINUTES = 10;

/** It travels sealed, as OAuth's `state`, so a link costs no row. */
interface Link {
  connection: string;
  userId: string;
  verifier: string;
  expiresAt: number;
  /** Whether it ends on our page, even if its connection has a `returnUrl`. */
  isPopup?: boolean;
}

/** What became of a visit to the provider. `retryUrl` is the link again. */
export type Return =
  { confirmation: string; returnUrl?: string } | { problem: 'expired' | 'denied' | 'down'; retryUrl?: string };

const KEEP_GRANT = `
  INSERT INTO grants (confirmation_hash, connection, user_id, sealed, expires_at)
  SELECT $1, $2, id, $4, now() + interval '${CONFIRM_MINUTES} minutes' FROM users WHERE id = $3`;
const TAKE_GRANT = `
  DELETE FROM grants WHERE confirmation_hash = $1 AND connection = $2 AND user_id = $3 AND expires_at > now() RETURNING sealed`;

const hashOf = (confirmation: string): string => createHash('sha256').update(confirmation).digest('hex');

/** A user's way to a credential: a link, the provider's callback, and their own confirmation. */
@Injectable()
export class SignIns {
  constructor(
    private readonly providers: Providers,
    private readonly credentials: Credentials,
    private readonly vault: Vault,
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** The credential that is this user's to make and remove. */
  async ownSlot(connection: string, userId: string): Promise<Slot> {
    const { per } = this.providers.declared(connection);
    const [user] = await this.database.query<User>('SELECT role, tenant, is_visitor FROM users WHERE id = $1', [
      userId,
    ]);
    const refuse = (why: string): Refusal => new Refusal('forbidden', 'cannot_sign_in', why);
    if (!user || user.is_visitor || userId === TEAM_USER_ID)
      throw refuse(`Only a signed-in user can connect ${connection}.`);
    if (per === 'user') return { connection, userId };
    if (user.role !== 'admin' || user.tenant === null)
      throw refuse(`Only an admin of the tenant can connect ${connection}.`);
    return { connection, tenant: user.tenant };
  }

  async start(connection: string, userId: string, isPopup?: boolean): Promise<string> {
    await this.ownSlot(connection, userId);
    if (!this.providers.hasSignIn(connection))
      throw new Refusal(
        'conflict',
        'no_sign_in',
        `${connection} has no sign-in here, so an admin must store its credential.`,
      );
    const verifier = randomBytes(32).toString('base64url');
    return this.urlOf({ connection, userId, verifier, expiresAt: Date.now() + SIGN_IN_SECONDS * 1000, isPopup });
  }

  /** It connects nothing: whoever has come back may have been given somebody else's link. */
  async takeReturn(query: URLSearchParams): Promise<Return> {
    const link = await this.vault.open<Link>('link', query.get('state') ?? '');
    if (!link || link.expiresAt < Date.now()) return { problem: 'expired' };
    const { connection, userId, verifier, isPopup } = link;
    const retryUrl = await this.urlOf(link);
    if (query.has('error')) return { problem: query.get('error') === 'access_denied' ? 'denied' : 'down', retryUrl };
    try {
      const tokens = await (await this.providers.find(connection))!.exchange(query, verifier);
      // A page that gets only this can tell where to send it.
      const confirmation = `${connection}.${randomBytes(32).toString('base64url')}`;
      await this.database.query(KEEP_GRANT, [
        hashOf(confirmation),
        connection,
        userId,
        await this.vault.seal('stored', tokens),
      ]);
      return { confirmation, returnUrl: isPopup ? undefined : this.providers.declared(connection).returnUrl };
    } catch (error) {
      if (!(error instanceof GrantRefused || error instanceof Refusal)) throw error;
      if (error instanceof Refusal) this.log.warn('A sign-in failed', { connection, reason: error.message });
      return { problem: error instanceof GrantRefused ? 'expired' : 'down', retryUrl };
    }
  }

  async confirm(connection: string, userId: string, confirmation: string): Promise<void> {
    const slot = await this.ownSlot(connection, userId);
    const isConnected = await this.database.transaction(async (transaction) => {
      const [grant] = await transaction.query<{ sealed: string }>(TAKE_GRANT, [
        hashOf(confirmation),
        connection,
        userId,
      ]);
      const tokens = grant && (await this.vault.open<OAuthTokens>('stored', grant.sealed));
      if (tokens) await this.credentials.save(slot, tokens, transaction);
      return tokens !== undefined;
    });
    if (!isConnected)
      throw new Refusal(
        'invalid',
        'invalid_confirmation',
        "This sign-in has been used, has expired or is somebody else's. Sign in again.",
      );
  }

  async dropExpired(): Promise<void> {
    await this.database.query('DELETE FROM grants WHERE expires_at < now()');
  }

  private async urlOf(link: Link): Promise<string> {
    const provider = await this.providers.find(link.connection);
    return provider!.authorizeUrl(await this.vault.seal('link', link), link.verifier);
  }
}
