import { Injectable } from '@nestjs/common';
import { invalidField, notFound } from '#core';
import { Database, type Page, pageOf, type PageRequest } from '#database';
import type { Caller } from './caller.js';
import { isEndUserId, MAX_END_USER_ID_LENGTH } from './end-users.js';

/** A company that uses the team's product. */
export interface Tenant {
  id: string;
  name: string | null;
  monthly_tokens: number | null;
  monthly_usd: number | null;
  created_at: Date;
}

export type TenantSettings = Partial<Pick<Tenant, 'name' | 'monthly_tokens' | 'monthly_usd'>>;

// $2 holds only the settings that are given.
const SAVE = `
  INSERT INTO tenants AS kept (id, name, monthly_tokens, monthly_usd)
  SELECT $1, name, monthly_tokens, monthly_usd FROM jsonb_populate_record(NULL::tenants, $2)
  ON CONFLICT (id) DO UPDATE SET (name, monthly_tokens, monthly_usd) = (
    SELECT name, monthly_tokens, monthly_usd FROM jsonb_populate_record(kept, $2)
  ) RETURNING *`;
const LIST = 'SELECT * FROM tenants WHERE id > $1 AND id = coalesce($2, id) ORDER BY id LIMIT $3';

@Injectable()
export class Tenants {
  constructor(private readonly database: Database) {}

  /** Makes it, or changes what is given. */
  async save(id: string, settings: TenantSettings): Promise<Tenant> {
    if (!isEndUserId(id))
      throw invalidField('id', `id must be 1 to ${MAX_END_USER_ID_LENGTH} characters, without U+0000.`);
    return (await this.database.query<Tenant>(SAVE, [id, JSON.stringify(settings)]))[0]!;
  }

  async get({ tenant: own }: Caller, id: string): Promise<Tenant> {
    const mayExist = isEndUserId(id) && (own ?? id) === id;
    const [tenant] = mayExist ? await this.database.query<Tenant>('SELECT * FROM tenants WHERE id = $1', [id]) : [];
    if (!tenant) throw notFound('tenant');
    return tenant;
  }

  /** By id. */
  async list({ tenant: own }: Caller, { limit, cursor = '' }: PageRequest<string>): Promise<Page<Tenant, string>> {
    return pageOf(await this.database.query<Tenant>(LIST, [cursor, own, limit + 1]), limit, ({ id }) => id);
  }

  /** Its users' ids, with its admins last. */
  usersOf(id: string): Promise<string[]> {
    return this.database.ids(`SELECT id FROM users WHERE tenant = $1 ORDER BY role = 'admin', position`, [id]);
  }

  /** False while it still has a user. */
  async delete(id: string): Promise<boolean> {
    const sql = 'DELETE FROM tenants WHERE id = $1 AND NOT EXISTS (SELECT FROM users WHERE tenant = $1)';
    await this.database.query(sql, [id]);
    return (await this.database.query('SELECT FROM tenants WHERE id = $1', [id])).length === 0;
  }
}
