import { Injectable } from '@nestjs/common';
import { type Caller, isOfTeam, tenantFor, withTenant } from '#auth';
import { Config } from '#config';
import { invalidField, notFound } from '#core';
import { Database } from '#database';

/** `tenant` counts only for a base that is `perTenant`. */
export interface BaseKey {
  name: string;
  tenant?: string;
}

/** The documents that one search sees: all of a shared base, or one tenant's. */
export interface Shelf {
  /** Its row in `knowledge_bases`, which has its counts. */
  id: number;
  /** A base's tenants share one, since a thousand partitions would exhaust PostgreSQL's locks. */
  partition: number;
  passages: number;
}

/** Up to this many, a tenant's passages are read one by one, which no neighbour can disturb. */
const FEW_PASSAGES = 5000;
/** In the place of a tenant, for the row that only gives all tenants' partition its number. */
const ALL_TENANTS = '';

const FIND_SHARED = 'SELECT id, id AS partition, passages FROM knowledge_bases WHERE name = $1 AND tenant IS NULL';
const OF_TENANT = `
  SELECT own.id, common.id AS partition, own.passages, name FROM knowledge_bases AS own JOIN knowledge_bases AS common USING (name)
  WHERE own.tenant = $1 AND common.tenant = '${ALL_TENANTS}'`;
const INSERT = 'INSERT INTO knowledge_bases (name, tenant) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id';

/** A base's own tables. A search names them, so that no plan but one on their indexes is open to it. */
export const passagesOf = (partition: number): string => `knowledge_passages_${partition}`;
export const vectorsOf = (partition: number): string => `knowledge_vectors_${partition}`;

/** For the column `shelf`. */
export const markOf = ({ id, partition }: Shelf): number | null => (id === partition ? null : id);

/** A shelf's rows in one of its tables, for a `FROM`. The placeholder is given `markOf`. */
export function rowsOf(table: string, shelf: Shelf, mark: string): string {
  if (markOf(shelf) === null) return `(SELECT * FROM ${table} WHERE ${mark}::int IS NULL) AS shelved`;
  // OFFSET keeps the search's own index out of the plan, and the sum keeps the shelf's out.
  const condition = shelf.passages <= FEW_PASSAGES ? `shelf = ${mark} OFFSET 0` : `shelf + 0 = ${mark}`;
  return `(SELECT * FROM ${table} WHERE ${condition}) AS shelved`;
}

/** The config declares a base. It is stored from its first document on. */
@Injectable()
export class Bases {
  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** A tenant's accounts have no part in what all tenants share. */
  namesFor(caller: Caller): string[] {
    return Object.keys(this.config.file.knowledge).filter((name) => isOfTeam(caller) || this.isPerTenant(name));
  }

  /** What a request means by a base's name, and the tenant that it may have named. */
  keyFor(caller: Caller, name: string, named?: string): BaseKey {
    const tenant = tenantFor(caller, named);
    if (!this.namesFor(caller).includes(name)) throw notFound('knowledge base');
    if (tenant !== undefined && !this.isPerTenant(name))
      throw invalidField('tenant', 'tenant can be given only for a base that is perTenant.');
    return { name, tenant };
  }

  /** Gives nothing for one that has never had a document. */
  async find({ name, tenant }: BaseKey): Promise<Shelf | undefined> {
    if (!this.isPerTenant(name)) return (await this.database.query<Shelf>(FIND_SHARED, [name]))[0];
    return (await this.database.query<Shelf>(`${OF_TENANT} AND name = $2`, [tenant, name]))[0];
  }

  /** Also those that the config no longer has. */
  ofTenant(tenant: string): Promise<(Shelf & { name: string })[]> {
    return this.database.query(`${OF_TENANT} ORDER BY name`, [tenant]);
  }

  async open(key: BaseKey): Promise<Shelf> {
    const { name, tenant } = key;
    const found = await this.find(key);
    if (found) return found;
    const isPerTenant = this.isPerTenant(name);
    if (isPerTenant && tenant === undefined)
      throw invalidField('tenant', `tenant is needed, since each has its own documents in ${name}.`);
    await this.createPartition(name, isPerTenant ? ALL_TENANTS : null);
    if (isPerTenant) await this.database.query(`${withTenant('$2')} ${INSERT}`, [name, tenant]);
    return this.open(key);
  }

  private isPerTenant(name: string): boolean {
    if (!Object.hasOwn(this.config.file.knowledge, name)) throw notFound('knowledge base');
    return this.config.file.knowledge[name]!.perTenant ?? false;
  }

  /** Unless it is there already. */
  private createPartition(name: string, tenant: string | null): Promise<void> {
    return this.database.transaction(async (connection) => {
      const [base] = await connection.query<{ id: number }>(INSERT, [name, tenant]);
      if (!base) return;
      const partitions = { knowledge_passages: passagesOf(base.id), knowledge_vectors: vectorsOf(base.id) };
      for (const [table, partition] of Object.entries(partitions)) {
        // A row that fits in its page costs no second lookup. Attaching, unlike PARTITION OF, holds up no other base.
        await connection.query(
          `CREATE TABLE ${partition} (LIKE ${table} INCLUDING DEFAULTS) WITH (toast_tuple_target = 8160)`,
        );
        await connection.query(`ALTER TABLE ${table} ATTACH PARTITION ${partition} FOR VALUES IN (${base.id})`);
      }
    });
  }
}
