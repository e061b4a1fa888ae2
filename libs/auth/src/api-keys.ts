import { createHash, randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { Repository } from 'typeorm';
import { notFound, Refusal } from '#core';
import { Database, newestFirst, type Page, type PageRequest } from '#database';
import { ApiKey } from './api-key.entity.js';
import { type Caller, callerFor } from './caller.js';
import type { User } from './user.entity.js';

export const API_KEY_PREFIX = 'ac_';

export type ListedKey = Pick<ApiKey, 'id' | 'name' | 'prefix' | 'last_used_at' | 'created_at'>;

const SHOWN_CHARACTERS = API_KEY_PREFIX.length + 6;

// A use is written once a minute at most, so that a busy key's requests stay reads.
const IS_USE_UNRECORDED = `(last_used_at IS NULL OR last_used_at < now() - interval '1 minute')`;

const FIND_CALLER = `
  SELECT users.id, role, tenant, token_version, ${IS_USE_UNRECORDED} AS "isUnrecorded"
  FROM api_keys JOIN users ON users.id = user_id WHERE key_hash = $1`;

const RECORD_USE = `UPDATE api_keys SET last_used_at = now() WHERE key_hash = $1 AND ${IS_USE_UNRECORDED}`;

// A key is 256 random bits, so a fast hash is enough.
const hashOf = (key: string): string => createHash('sha256').update(key).digest('hex');

function toListed({ id, name, prefix, last_used_at, created_at }: ApiKey): ListedKey {
  return { id, name, prefix, last_used_at, created_at };
}

/** Long-lived stand-ins for a user's token. Only their hashes and first characters are kept. */
@Injectable()
export class ApiKeys {
  constructor(
    @Inject(ApiKey) private readonly keys: Repository<ApiKey>,
    private readonly database: Database,
  ) {}

  async create(userId: string, name: string): Promise<ListedKey & { key: string }> {
    const key = API_KEY_PREFIX + randomBytes(32).toString('hex');
    const row = this.keys.create({
      user_id: userId,
      name,
      key_hash: hashOf(key),
      prefix: key.slice(0, SHOWN_CHARACTERS),
      last_used_at: null,
    });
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
    const hash = hashOf(key);
    const [found] = await this.database.query<User & { isUnrecorded: boolean }>(FIND_CALLER, [hash]);
    if (!found) throw new Refusal('unauthenticated', 'invalid_token', 'This API key is unknown, or has been deleted.');
    if (found.isUnrecorded) await this.database.query(RECORD_USE, [hash]);
    return callerFor(found);
  }
}
