import { Injectable } from '@nestjs/common';
import { Database, readerById } from '#database';
import type { Profile } from './caller.js';

// Tokens with the same details share a row.
const KEEP = `
  INSERT INTO profiles (id, user_id, body, expires_at)
  VALUES (left(encode(sha256(convert_to($1::uuid::text || $2::jsonb::text, 'UTF8')), 'hex'), 32)::uuid, $1, $2, to_timestamp($3))
  ON CONFLICT (id) DO UPDATE SET expires_at = greatest(profiles.expires_at, excluded.expires_at) RETURNING id`;

/** Keeps what end users' tokens were made with, for as long as those last. */
@Injectable()
export class Profiles {
  private readonly read: (id: string) => Promise<{ body: Profile } | undefined>;

  constructor(private readonly database: Database) {
    this.read = readerById<{ id: string; body: Profile }>(database, 'SELECT id, body FROM profiles');
  }

  /** Gives its id. `expiresAt` is in seconds since 1970. */
  async keep(userId: string, profile: Profile, expiresAt: number): Promise<string> {
    const [row] = await this.database.query<{ id: string }>(KEEP, [userId, JSON.stringify(profile), expiresAt]);
    return row!.id;
  }

  async find(id: string): Promise<Profile | undefined> {
    return (await this.read(id))?.body;
  }

  async dropExpired(): Promise<void> {
    await this.database.query("DELETE FROM profiles WHERE expires_at < now() - interval '1 hour'");
  }
}
