import { createHash, randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { Repository } from 'typeorm';
import { Database, newestFirst, type Page, type PageRequest } from '#database';
import { notFound, Refusal } from '#errors';
import { ApiKey } from './api-key.entity.js';
import type { Caller } from './caller.js';

export const API_KEY_PREFIX = 'ac_';

export type ListedKey = Pick<ApiKey, 'id' | 'name' | 'created_at'>;

// A key is 256 random bits, so a fast hash is enough.
const hashOf = (key: string): string => createHash('sha256').update(key).digest('hex');
const toListed = ({ id, name, created_at }: ApiKey): ListedKey => ({ id, name, created_at });

/** Long-lived stand-ins for a user's token. Only their hashes are kept. */
@Injectable()
export class ApiKeys {
  constructor(
    @Inject(ApiKey) private readonly keys: Repository<ApiKey>,
    private readonly database: Database,
  ) {}

  async create(userId: string, name: string): Promise<ListedKey & { key: string }> {
    const key = API_KEY_PREFIX + randomBytes(32).toString('hex');
    const row = this.keys.create({ user_id: userId, name, key_hash: hashOf(key) });
    await this.keys.insert(row);
    return { ...toListed(row), key };
  }

  async list(userId: string, page: PageRequest): Promise<Page<ListedKey>> {
    const { items, next } = await newestFirst(this.keys, { user_id: userId }, page);
    return { items: items.map(toListed), next };
  }

  async delete(userId: string, id: string): Promise<void> {
    if (!isUUID(id, 'loose') || !(await this.keys.delete({ user_id: userId, id })).affected) throw notFound('API key');
  }

  async authenticate(key: string): Promise<Caller> {
    const sql = `SELECT user_id AS "userId", role AS kind, token_version AS "tokenVersion"
                 FROM api_keys JOIN users ON users.id = user_id WHERE key_hash = $1`;
    const [caller] = await this.database.query<Caller>(sql, [hashOf(key)]);
    if (!caller) throw new Refusal('unauthenticated', 'invalid_token', 'This API key is unknown, or has been deleted.');
    return caller;
  }
}
