import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Connections1799712000000 implements MigrationInterface {
  readonly name = 'Connections1799712000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A row with neither user nor tenant is this server's own registration at a provider.
      CREATE TABLE credentials (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        connection text NOT NULL,
        user_id uuid REFERENCES users ON DELETE CASCADE,
        tenant text COLLATE "C" REFERENCES tenants ON DELETE CASCADE,
        sealed text NOT NULL,
        key_id text NOT NULL,
        version integer NOT NULL DEFAULT 1,
        renewing_until timestamptz,
        UNIQUE NULLS NOT DISTINCT (user_id, tenant, connection)
      );
      CREATE INDEX credentials_by_tenant ON credentials (tenant, connection) WHERE tenant IS NOT NULL;

      -- What a provider has granted, until its user confirms it.
      CREATE TABLE grants (
        confirmation_hash text PRIMARY KEY,
        connection text NOT NULL,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        sealed text NOT NULL,
        expires_at timestamptz NOT NULL
      );

      ALTER TABLE waits ADD COLUMN connection text;
      CREATE INDEX waits_for_sign_in ON waits (user_id, connection) WHERE kind = 'sign_in';
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('An older release could not end a wait for a sign-in. Restore a backup.'));
  }
}
