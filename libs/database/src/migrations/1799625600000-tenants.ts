import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Each row of these has its user's tenant, so that a tenant's lists have indexes of their own. */
const LISTED = ['sessions', 'runs', 'waits', 'schedules'];

export class Tenants1799625600000 implements MigrationInterface {
  readonly name = 'Tenants1799625600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE tenants (
        id text COLLATE "C" PRIMARY KEY,
        name text,
        monthly_tokens double precision,
        monthly_usd double precision,
        created_at timestamptz NOT NULL DEFAULT now()
      );

      ALTER TABLE users ADD COLUMN tenant text COLLATE "C" REFERENCES tenants, DROP CONSTRAINT users_external_id_key;
      CREATE UNIQUE INDEX users_by_external_id ON users (external_id, tenant) NULLS NOT DISTINCT
        WHERE external_id IS NOT NULL;
      CREATE INDEX users_by_tenant ON users (tenant, role, position) WHERE tenant IS NOT NULL;

      CREATE FUNCTION copy_tenant() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        NEW.tenant = (SELECT tenant FROM users WHERE id = NEW.user_id);
        RETURN NEW;
      END $$;
    `);
    for (const table of LISTED) {
      await runner.query(`
        ALTER TABLE ${table} ADD COLUMN tenant text COLLATE "C";
        CREATE TRIGGER copy_tenant BEFORE INSERT OR UPDATE OF user_id ON ${table} FOR EACH ROW EXECUTE FUNCTION copy_tenant();
      `);
    }
    await runner.query(`
      CREATE INDEX sessions_by_tenant ON sessions (tenant, position) WHERE tenant IS NOT NULL;
      CREATE INDEX sessions_with_tenants_staff ON sessions (tenant) WHERE tenant IS NOT NULL AND mode = 'human';
      CREATE INDEX runs_by_tenant ON runs (tenant, created_at, id) WHERE tenant IS NOT NULL;
      CREATE INDEX runs_by_tenant_and_ending ON runs (tenant, (ending->>'step_type'), created_at, id)
        WHERE tenant IS NOT NULL AND ending->>'step_type' <> 'final_answer';
      CREATE INDEX runs_by_tenant_and_rating ON runs (tenant, (feedback->>'rating'), created_at, id)
        WHERE tenant IS NOT NULL AND feedback IS NOT NULL;
      CREATE INDEX approvals_by_tenant ON waits (tenant, (outcome_seq IS NULL), position)
        WHERE kind = 'approval' AND tenant IS NOT NULL;
      CREATE INDEX schedules_by_tenant ON schedules (tenant, position) WHERE tenant IS NOT NULL;

      -- It outlives its tenant, so that erasing one refunds nothing.
      CREATE TABLE usage_by_tenant (
        tenant text COLLATE "C" NOT NULL,
        LIKE usage_totals INCLUDING DEFAULTS,
        PRIMARY KEY (tenant, day, paying_agent, agent, model, variant, shard)
      ) WITH (fillfactor = 70);

      -- A tenant has a row of its own for each base, and so its own documents and counts.
      ALTER TABLE knowledge_bases ADD COLUMN tenant text COLLATE "C", DROP CONSTRAINT knowledge_bases_name_key,
        ADD UNIQUE NULLS NOT DISTINCT (tenant, name);
      ALTER TABLE knowledge_passages ADD COLUMN shelf integer;
      ALTER TABLE knowledge_vectors ADD COLUMN shelf integer;
      CREATE INDEX knowledge_passages_by_shelf ON knowledge_passages (shelf) WHERE shelf IS NOT NULL;
      CREATE INDEX knowledge_vectors_by_shelf ON knowledge_vectors (shelf) WHERE shelf IS NOT NULL;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error("An older release would show each tenant the others' data. Restore a backup."));
  }
}
