import { Inject, Injectable } from '@nestjs/common';
import bcrypt from 'bcrypt';
import { isUUID } from 'class-validator';
import { In, Repository } from 'typeorm';
import { Config } from '#config';
import { invalidField, notFound, Refusal } from '#core';
import { Database, isUniqueViolation, newestFirst, type Page, type PageRequest, type Queryable } from '#database';
import { ACCOUNT_ROLES, type AccountRole, type Caller, callerFor, TEAM_USER_ID } from './caller.js';
import { withTenant } from './first-sight.js';
import { tenantWhere } from './reach.js';
import { User } from './user.entity.js';

export const MIN_PASSWORD_LENGTH = 8;
/** bcrypt ignores whatever comes after this many bytes. */
export const MAX_PASSWORD_BYTES = 72;
const BCRYPT_COST = 11;

/** An end user's own has no email, and says which end user they are. */
export type Account = Pick<User, 'id' | 'email' | 'username' | 'role' | 'created_at'> & {
  end_user?: string;
  tenant?: string;
};

export interface NewAccount {
  email: string;
  password: string;
  username?: string | null;
  role?: AccountRole;
  tenant?: string;
}

const COLUMNS = 'id, email, username, role, created_at, external_id, tenant';
const IS_PERSON = `id <> '${TEAM_USER_ID}'`;
const FIND = `SELECT ${COLUMNS} FROM users WHERE id = $1 AND ${IS_PERSON}`;

const INSERT = `
  ${withTenant('$6')}
  INSERT INTO users (tenant, email, username, password_hash, role)
  VALUES ($6, $1, $2, $3, coalesce($4, CASE WHEN EXISTS (SELECT FROM users WHERE ${IS_PERSON}) THEN 'member' ELSE $5 END)) RETURNING ${COLUMNS}`;

const UPDATE = `
  UPDATE users SET email = coalesce($2, email), role = coalesce($3, role), username = CASE WHEN $5 THEN $6 ELSE username END,
    password_hash = coalesce($4, password_hash), token_version = token_version + ($4 IS NOT NULL)::int
  WHERE id = $1 AND role <> 'end_user' AND ${IS_PERSON} RETURNING ${COLUMNS}`;

const IS_LAST_ADMIN = `
  SELECT FROM users WHERE id = $1 AND role = 'admin' AND tenant IS NULL
    AND NOT EXISTS (SELECT FROM users WHERE role = 'admin' AND tenant IS NULL AND id <> $1) AND EXISTS (SELECT FROM users WHERE id <> $1 AND ${IS_PERSON})`;

function normalizeEmail(email: string): string {
  return email.trim().toLowerCase();
}

function toAccount({ id, email, username, role, created_at, external_id, tenant }: User): Account {
  return { id, email, username, role, created_at, end_user: external_id ?? undefined, tenant: tenant ?? undefined };
}

function requireRoleFits(tenant: string | undefined, role: AccountRole | undefined): void {
  if (tenant !== undefined && role === 'member') throw invalidField('role', "A tenant's account is staff or admin.");
}

/** What to call each of these users. A tenant learns no email of the team's. */
export async function namesOf(database: Queryable, { tenant }: Caller, ids: string[]): Promise<Map<unknown, string>> {
  const sql = `
    SELECT id, coalesce(username, CASE WHEN $2::text IS NULL OR tenant = $2 THEN email END, external_id) AS name
    FROM users WHERE id = ANY($1)`;
  const users = ids.length ? await database.query<{ id: string; name: string }>(sql, [ids, tenant]) : [];
  return new Map(users.map(({ id, name }) => [id, name]));
}

@Injectable()
export class Accounts {
  /** Matches no password, and takes as long to compare with as a real hash. */
  private readonly decoyHash = bcrypt.genSaltSync(BCRYPT_COST).padEnd(60, '.');

  constructor(
    @Inject(User) private readonly users: Repository<User>,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** `isLocal` says whether the request came from this machine. */
  isRegistrationOpen(isLocal: boolean): boolean {
    return this.config.env.ALLOW_REGISTRATION ?? (isLocal && !this.config.isProduction);
  }

  /** Registering by oneself, which the operator may have closed. */
  signUp(account: Omit<NewAccount, 'role' | 'tenant'>, isLocal: boolean): Promise<Account> {
    if (this.isRegistrationOpen(isLocal)) return this.register(account);
    const message =
      'Registration is closed. The operator can make an account with `agentcore user create`, or open it with ALLOW_REGISTRATION=true.';
    throw new Refusal('forbidden', 'registration_closed', message);
  }

  /** In production a stranger may be the first to register, so there the first account is no admin by default. */
  async register({
    email,
    password,
    username,
    tenant,
    role = tenant === undefined ? undefined : 'staff',
  }: NewAccount): Promise<Account> {
    requireRoleFits(tenant, role);
    const hash = await bcrypt.hash(password, BCRYPT_COST);
    const values = [normalizeEmail(email), username, hash, role, this.config.isProduction ? 'member' : 'admin', tenant];
    const [user] = await this.oneAtATime((connection) => connection.query<User>(INSERT, values));
    return toAccount(user as User);
  }

  async logIn(email: string, password: string): Promise<Caller> {
    const user = await this.users.findOneBy({ email: normalizeEmail(email) });
    const matches = await this.matches(password, user);
    if (user && matches) return callerFor(user);
    throw new Refusal('unauthenticated', 'invalid_credentials', 'Wrong email or password.');
  }

  async changePassword(userId: string, oldPassword: string, password: string): Promise<void> {
    if (!(await this.matches(oldPassword, await this.users.findOneBy({ id: userId })))) {
      throw new Refusal('forbidden', 'invalid_credentials', 'old_password is wrong.');
    }
    await this.update(userId, { password });
  }

  /** A new password ends the account's tokens. */
  async update(id: string, { email, password, role, username }: Partial<NewAccount>): Promise<Account> {
    requireRoleFits((await this.get(id)).tenant, role);
    const values = [
      id,
      email && normalizeEmail(email),
      role,
      password && (await bcrypt.hash(password, BCRYPT_COST)),
      username !== undefined,
      username,
    ];
    const [user] = await this.oneAtATime(async (connection) => {
      if (role && role !== 'admin') await this.refuseIfLastAdmin(id, connection);
      return connection.query<User>(UPDATE, values);
    });
    if (!user) throw notFound('account');
    return toAccount(user);
  }

  /** Takes with it all that the user owns. */
  async delete(userId: string): Promise<void> {
    await this.oneAtATime(async (connection) => {
      await this.refuseIfLastAdmin(userId, connection);
      await connection.query('DELETE FROM users WHERE id = $1', [userId]);
    });
  }

  async refuseIfLastAdmin(userId: string, connection: Queryable = this.database): Promise<void> {
    if (!(await connection.query(IS_LAST_ADMIN, [userId])).length) return;
    throw new Refusal('conflict', 'last_admin', 'This is the last admin. Make another account an admin first.');
  }

  async get(id: string): Promise<Account> {
    const [user] = isUUID(id, 'loose') ? await this.database.query<User>(FIND, [id]) : [];
    if (!user) throw notFound('account');
    return toAccount(user);
  }

  /** An account that this admin may change. */
  async getFor(caller: Caller, id: string): Promise<Account> {
    const account = await this.get(id);
    if (account.role === 'end_user' || (caller.tenant ?? account.tenant) !== account.tenant) throw notFound('account');
    return account;
  }

  async idOf(email: string): Promise<string> {
    const user = await this.users.findOneBy({ email: normalizeEmail(email) });
    if (!user) throw notFound('account');
    return user.id;
  }

  async list(caller: Caller, page: PageRequest, tenant?: string): Promise<Page<Account>> {
    const { items, next } = await newestFirst(
      this.users,
      { role: In([...ACCOUNT_ROLES]), ...tenantWhere(caller, tenant) },
      page,
    );
    return { items: items.map(toAccount), next };
  }

  private async matches(password: string, user: User | null): Promise<boolean> {
    const isEqual = await bcrypt.compare(password, user?.password_hash ?? this.decoyHash);
    return isEqual && Buffer.byteLength(password) <= MAX_PASSWORD_BYTES;
  }

  /** Or two first accounts could both become admins, and two admins could demote each other. */
  private async oneAtATime<T>(change: (connection: Queryable) => Promise<T>): Promise<T> {
    try {
      return await this.database.transaction(async (connection) => {
        await connection.query(`SELECT pg_advisory_xact_lock(hashtext('agentcore accounts'))`);
        return change(connection);
      });
    } catch (error) {
      throw isUniqueViolation(error)
        ? new Refusal('conflict', 'email_taken', 'This email is already registered.')
        : error;
    }
  }
}
