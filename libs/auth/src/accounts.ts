import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import bcrypt from 'bcrypt';
import { Repository } from 'typeorm';
import { Config } from '#config';
import { Database, isUniqueViolation } from '#database';
import { Refusal } from '#errors';
import { User } from './user.entity.js';

export const MIN_PASSWORD_LENGTH = 8;
/** bcrypt ignores whatever comes after this many bytes. */
export const MAX_PASSWORD_BYTES = 72;
const BCRYPT_COST = 11;

export type Account = Pick<User, 'id' | 'email' | 'username'>;

function normalizeEmail(email: string): string {
  return email.trim().toLowerCase();
}

const toAccount = ({ id, email, username }: User): Account => ({ id, email, username });

@Injectable()
export class Accounts {
  /** Matches no password, and takes as long to compare with as a real hash. */
  private readonly decoyHash = bcrypt.genSaltSync(BCRYPT_COST).padEnd(60, '.');

  constructor(
    @InjectRepository(User) private readonly users: Repository<User>,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** Registering by oneself, which the operator may have closed. */
  signUp(email: string, password: string, username?: string | null): Promise<Account> {
    if (this.config.env.ALLOW_REGISTRATION ?? !this.config.isProduction)
      return this.register(email, password, username);
    throw new Refusal(
      'forbidden',
      'registration_closed',
      'Registration is closed. The operator can open it with ALLOW_REGISTRATION=true.',
    );
  }

  async register(email: string, password: string, username?: string | null): Promise<Account> {
    const password_hash = await bcrypt.hash(password, BCRYPT_COST);
    const user = this.users.create({ email: normalizeEmail(email), username: username ?? null, password_hash });
    try {
      await this.users.insert(user);
    } catch (error) {
      throw isUniqueViolation(error)
        ? new Refusal('conflict', 'email_taken', 'This email is already registered.')
        : error;
    }
    return toAccount(user);
  }

  async logIn(email: string, password: string): Promise<Account> {
    const user = await this.users.findOneBy({ email: normalizeEmail(email) });
    const matches = await bcrypt.compare(password, user?.password_hash ?? this.decoyHash);
    if (user && matches && Buffer.byteLength(password) <= MAX_PASSWORD_BYTES) return toAccount(user);
    throw new Refusal('unauthenticated', 'invalid_credentials', 'Wrong email or password.');
  }

  /** Takes with it all that the user owns. */
  async delete(userId: string): Promise<void> {
    await this.users.delete({ id: userId });
  }

  /** The account of a token's subject. A token that outlives its account is refused here. */
  async get(userId: string): Promise<Account> {
    const [account] = await this.database.query<Account>('SELECT id, email, username FROM users WHERE id = $1', [
      userId,
    ]);
    if (!account) throw new Refusal('unauthenticated', 'invalid_token', "The token's account does not exist.");
    return account;
  }
}
