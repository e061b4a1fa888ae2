import { Injectable } from '@nestjs/common';
import { Refusal } from '#core';
import { Database, type Queryable } from '#database';
import { withTenant } from '../first-sight.js';
import { Vault } from './vault.js';

/** A user's, a tenant's or, with neither, the server's own. */
export interface Slot {
  connection: string;
  userId?: string;
  tenant?: string;
}

export interface OAuthTokens {
  accessToken: string;
  refreshToken?: string;
  /** In milliseconds since 1970. */
  expiresAt?: number;
}

export interface Stored<Secret = OAuthTokens> {
  id: string;
  /** Raised by each change of its secret. */
  version: number;
  secret: Secret;
}

interface Row {
  id: string;
  version: number;
  sealed: string;
}

export const KEY_CHANGED =
  'ENCRYPTION_KEY is not the key that it was stored with. Put that one back, or into PREVIOUS_ENCRYPTION_KEY.';

const RENEWAL_LEASE_SECONDS = 30;
const RESEALED_PER_READ = 100;

const IN_SLOT = `connection = $1 AND (
  user_id = $2 OR tenant = $3 OR ($2::uuid IS NULL AND $3::text IS NULL AND user_id IS NULL AND tenant IS NULL)
)`;
const SAVE = `
  ${withTenant('$3')}
  INSERT INTO credentials AS kept (connection, user_id, tenant, sealed, key_id) VALUES ($1, $2, $3, $4, $5)
  ON CONFLICT (user_id, tenant, connection) DO`;
const REPLACE = 'UPDATE SET sealed = $4, key_id = $5, version = kept.version + 1, renewing_until = NULL';
const IS_UNCHANGED = 'id = $1 AND version = $2';
const BEGIN_RENEWAL = `
  UPDATE credentials SET renewing_until = now() + interval '${RENEWAL_LEASE_SECONDS} seconds'
  WHERE ${IS_UNCHANGED} AND (renewing_until IS NULL OR renewing_until < now()) RETURNING id`;
const END_RENEWAL = `
  UPDATE credentials SET sealed = $3, key_id = $4, version = version + 1, renewing_until = NULL WHERE ${IS_UNCHANGED}`;
const OF_USER = 'SELECT sealed FROM credentials WHERE user_id = $1 OR tenant = $2';

/** The encrypted store. */
@Injectable()
export class Credentials {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  /** One that can't be decrypted is an error, and is kept: the right key may come back. */
  async find<Secret = OAuthTokens>(slot: Slot): Promise<Stored<Secret> | undefined> {
    const row = await this.rowIn(slot);
    if (!row) return undefined;
    const secret = await this.vault.open<Secret>('stored', row.sealed);
    if (secret) return { id: row.id, version: row.version, secret };
    throw new Refusal(
      'unavailable',
      'credential_unreadable',
      `The credential for ${slot.connection} can't be read: ${KEY_CHANGED}`,
    );
  }

  async has(slot: Slot): Promise<boolean> {
    return (await this.rowIn(slot)) !== undefined;
  }

  async save(slot: Slot, secret: object, connection: Queryable = this.database): Promise<void> {
    await connection.query(`${SAVE} ${REPLACE}`, [...valuesOf(slot), ...(await this.sealed(secret))]);
  }

  async saveUnlessThere(slot: Slot, secret: object): Promise<void> {
    await this.database.query(`${SAVE} NOTHING`, [...valuesOf(slot), ...(await this.sealed(secret))]);
  }

  async delete(slot: Slot): Promise<void> {
    await this.database.query(`DELETE FROM credentials WHERE ${IN_SLOT}`, valuesOf(slot));
  }

  /** Unless it has been replaced meanwhile. */
  async discard({ id, version }: Stored<unknown>): Promise<void> {
    await this.database.query(`DELETE FROM credentials WHERE ${IS_UNCHANGED}`, [id, version]);
  }

  /** False while another process renews it, or once one has. It is a lease, so no connection is held meanwhile. */
  async beginRenewal({ id, version }: Stored): Promise<boolean> {
    return (await this.database.query(BEGIN_RENEWAL, [id, version])).length > 0;
  }

  async endRenewal({ id, version }: Stored, tokens: OAuthTokens): Promise<void> {
    await this.database.query(END_RENEWAL, [id, version, ...(await this.sealed(tokens))]);
  }

  async giveUpRenewal({ id, version }: Stored): Promise<void> {
    await this.database.query(`UPDATE credentials SET renewing_until = NULL WHERE ${IS_UNCHANGED}`, [id, version]);
  }

  /** All that a user's calls may have been sent with. */
  async ofUser(userId: string, tenant: string | null): Promise<OAuthTokens[]> {
    const rows = await this.database.query<Row>(OF_USER, [userId, tenant]);
    const opened = await Promise.all(rows.map(({ sealed }) => this.vault.open<OAuthTokens>('stored', sealed)));
    return opened.filter((tokens) => tokens !== undefined);
  }

  /** Moves those of the previous key to the present one. */
  async reseal(signal: AbortSignal): Promise<void> {
    const [, previous] = this.vault.keyIds;
    const read = `SELECT id, version, sealed FROM credentials WHERE key_id = $1 AND id > $2 ORDER BY id LIMIT ${RESEALED_PER_READ}`;
    for (let after = '00000000-0000-0000-0000-000000000000'; previous && !signal.aborted;) {
      const rows = await this.database.query<Row>(read, [previous, after]);
      if (!rows.length) return;
      for (const { id, version, sealed } of rows) {
        const secret = await this.vault.open<object>('stored', sealed);
        const sql = `UPDATE credentials SET sealed = $3, key_id = $4 WHERE ${IS_UNCHANGED}`;
        if (secret) await this.database.query(sql, [id, version, ...(await this.sealed(secret))]);
        after = id;
      }
    }
  }

  async countByKey(): Promise<Record<'present' | 'previous' | 'unknown', number>> {
    const rows = await this.database.query<{ key_id: string; count: number }>(
      'SELECT key_id, count(*)::int AS count FROM credentials GROUP BY key_id',
    );
    const counts = { present: 0, previous: 0, unknown: 0 };
    for (const { key_id, count } of rows)
      counts[(['present', 'previous'] as const)[this.vault.keyIds.indexOf(key_id)] ?? 'unknown'] += count;
    return counts;
  }

  private async rowIn(slot: Slot): Promise<Row | undefined> {
    const sql = `SELECT id, version, sealed FROM credentials WHERE ${IN_SLOT}`;
    return (await this.database.queryUnprepared<Row>(sql, valuesOf(slot)))[0];
  }

  private async sealed(secret: object): Promise<string[]> {
    return [await this.vault.seal('stored', secret), this.vault.keyIds[0]!];
  }
}

function valuesOf({ connection, userId, tenant }: Slot): unknown[] {
  return [connection, userId, tenant];
}
