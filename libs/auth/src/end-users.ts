import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import { Raw, Repository } from 'typeorm';
import { cleanText, invalidField, notFound } from '#core';
import { Database, newestFirst, type Page, type PageRequest } from '#database';
import { type Attributes, type Caller, callerFor, type Profile } from './caller.js';
import { withTenant } from './first-sight.js';
import { tenantWhere } from './reach.js';
import { User } from './user.entity.js';

export const MAX_END_USER_ID_LENGTH = 255;
/** For their attributes, and for what is private. */
export const MAX_PROFILE_BYTES = 8000;

/** A customer of the team's product. `id` is the team's own. */
export interface EndUser {
  id: string;
  name: string | null;
  attributes: Attributes;
}

export type StoredEndUser = EndUser & { tenant?: string; created_at: Date };

/** One id in two tenants is two people. */
export interface EndUserKey {
  id: string;
  tenant?: string;
}

type Identity = Pick<User, 'id' | 'role' | 'tenant' | 'token_version' | 'username' | 'attributes' | 'private'>;

const IDENTITY = 'id, role, tenant, token_version, username, attributes, private';
const FIND = `
  SELECT ${IDENTITY}, external_id, created_at FROM users WHERE external_id = $1 AND tenant IS NULL AND $2::text IS NULL
  UNION ALL
  SELECT ${IDENTITY}, external_id, created_at FROM users WHERE external_id = $1 AND tenant = $2`;

// $4 names attributes to remove before the new ones are added. Null removes them all.
const SAVE = `
  ${withTenant('$7')}
  INSERT INTO users (role, external_id, username, attributes, private, tenant)
  VALUES ('end_user', $1, $2, $3, coalesce($6::jsonb, '{}'), $7)
  ON CONFLICT (external_id, tenant) WHERE external_id IS NOT NULL DO UPDATE SET
    username = CASE WHEN $5 THEN $2 ELSE users.username END,
    attributes = coalesce(users.attributes - $4::text[], '{}') || $3,
    private = coalesce($6, users.private)
  RETURNING ${IDENTITY}`;

const ADD_VISITOR = `
  INSERT INTO users (role, external_id, is_visitor) VALUES ('end_user', 'visitor-' || gen_random_uuid(), true)
  RETURNING ${IDENTITY}`;

const HOLDS_TEXT = `(
  strpos(lower(external_id COLLATE "default"), lower(:text)) > 0 OR strpos(lower(username), lower(:text)) > 0
)`;

/** An id is refused and not cleaned, since cleaning could make two people one. */
export function isEndUserId(id: string): boolean {
  return id !== '' && [...id].length <= MAX_END_USER_ID_LENGTH && cleanText(id) === id;
}

export function isAttribute(value: unknown): value is Attributes[string] {
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

const toCaller = (user: Identity, profile: Profile): Caller => ({
  ...callerFor(user),
  profile: Object.values(profile).some((value) => value !== undefined) ? profile : undefined,
});

const profileOf = ({ username, attributes }: Identity): Profile => ({ name: username, attributes });

function toEndUser({ external_id, username, attributes, tenant, created_at }: User): StoredEndUser {
  return { id: external_id as string, name: username, attributes, tenant: tenant ?? undefined, created_at };
}

@Injectable()
export class EndUsers {
  constructor(
    @Inject(User) private readonly users: Repository<User>,
    private readonly database: Database,
  ) {}

  /** Makes or updates an end user. What is not given stays as it is. */
  async save({ id, tenant }: EndUserKey, { name, attributes, private: given }: Profile): Promise<Caller> {
    if (typeof id !== 'string' || !isEndUserId(id))
      throw invalidField('id', `id must be 1 to ${MAX_END_USER_ID_LENGTH} characters, without U+0000.`);
    const kept = given === null ? {} : given;
    const values = [id, name, JSON.stringify(attributes ?? {}), attributes ? null : [], name !== undefined];
    const [user] = (await this.database.query<Identity>(SAVE, [...values, JSON.stringify(kept), tenant])) as [Identity];
    return toCaller(user, { ...(attributes ? profileOf(user) : { name }), private: kept });
  }

  async addVisitor(): Promise<Caller> {
    const [user] = await this.database.query<Identity>(ADD_VISITOR);
    return toCaller(user!, {});
  }

  /** For a token from the team's sign-in, which rules the attributes of these `names`. It writes only on a change. */
  async meet({ id, tenant }: EndUserKey, names: string[], claimed: Attributes, kept?: object): Promise<Caller> {
    const [known] = await this.database.query<Identity>(FIND, [id, tenant]);
    const isCurrent =
      known &&
      names.every((name) => known.attributes[name] === claimed[name]) &&
      (!kept || isDeepStrictEqual(kept, known.private));
    const values = [id, null, JSON.stringify(claimed), names, false, JSON.stringify(kept), tenant];
    const user = isCurrent ? known : (await this.database.query<Identity>(SAVE, values))[0]!;
    return toCaller(user, { ...(names.length && profileOf(user)), private: kept });
  }

  /** `userId` is that of their row in `users`. */
  async find({ id, tenant }: EndUserKey): Promise<{ userId: string; endUser: StoredEndUser; private: unknown }> {
    const [user] = isEndUserId(id) ? await this.database.query<User>(FIND, [id, tenant]) : [];
    if (!user) throw notFound('end user');
    return { userId: user.id, endUser: toEndUser(user), private: user.private };
  }

  /** Unset for an account. */
  async keyOf(userId: string): Promise<EndUserKey | undefined> {
    const [user] = await this.database.query<User>('SELECT external_id, tenant FROM users WHERE id = $1', [userId]);
    return user?.external_id ? { id: user.external_id, tenant: user.tenant ?? undefined } : undefined;
  }

  /** With `text`, only those whose id or name holds it. */
  async list(
    caller: Caller,
    page: PageRequest,
    { text, tenant }: { text?: string; tenant?: string },
  ): Promise<Page<StoredEndUser>> {
    const search = text === undefined ? {} : { external_id: Raw(() => HOLDS_TEXT, { text }) };
    const { items, next } = await newestFirst(
      this.users,
      { role: 'end_user', ...tenantWhere(caller, tenant), ...search },
      page,
    );
    return { items: items.map(toEndUser), next };
  }

  async endTokens(userId: string): Promise<void> {
    await this.users.increment({ id: userId }, 'token_version', 1);
  }
}
