import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Json } from './json.js';
import { ModelServer, UTILITY_MODEL } from './model/index.js';
import { OutsideServer } from './outside.server.js';
import { createDatabase, Postgres, Redis, STORES_BIN } from './stores/index.js';

/** Settings by name. Undefined unsets one. */
export type Settings = Record<string, string | undefined>;

export const CHAT_MODEL = 'scripted-chat';
export const MODEL_KEY = 'sk-scripted-0123456789';

/** Leaves no model configured, so that the offline one answers. */
export const OFFLINE: Settings = {
  OPENAI_API_KEY: undefined,
  OPENAI_BASE_URL: undefined,
  CHAT_MODEL: undefined,
  UTILITY_MODEL: undefined,
};

export const EMBEDDED: Settings = { DATABASE_URL: undefined, REDIS_URL: undefined };

/** All that surrounds one installation: a folder, its stores, a model and the outside services. */
export class Sandbox {
  readonly model = new ModelServer();
  readonly outside = new OutsideServer();
  folder = '';
  /** Set if `STORES_BIN` is. */
  redis?: Redis;
  /** Set if `STORES_BIN` is, unless the database is on a shared server. */
  postgres?: Postgres;
  databaseUrl?: string;

  /** Give the URL of a running PostgreSQL to get a database there, in place of a server to stop and crash. */
  async start(sharedPostgresUrl?: string): Promise<this> {
    this.folder = mkdtempSync(join(tmpdir(), 'agentcore-test-'));
    this.writeConfigFile({});
    await Promise.all([this.model.start(), this.outside.start()]);
    if (STORES_BIN) {
      await (this.redis = new Redis()).start();
      this.databaseUrl = await createDatabase(
        sharedPostgresUrl ?? (await (this.postgres = new Postgres()).start()).url,
      );
    }
    return this;
  }

  get dataDir(): string {
    return join(this.folder, '.data');
  }

  /** A whole environment for the product. Every file and address in it is the sandbox's own. */
  settings(overrides: Settings = {}): Settings {
    return {
      ENV_FILE: join(this.folder, '.env'),
      CONFIG_FILE: join(this.folder, 'agentcore.json'),
      DATA_DIR: this.dataDir,
      DATABASE_URL: this.databaseUrl,
      REDIS_URL: this.redis?.url,
      PORT: '0',
      OPENAI_BASE_URL: this.model.baseUrl,
      OPENAI_API_KEY: MODEL_KEY,
      CHAT_MODEL,
      UTILITY_MODEL,
      SEARCH_BASE_URL: this.outside.url,
      LLM_RETRY_BASE_MS: '1',
      MEMORY_EXTRACTION: 'false',
      RATE_LIMIT_ENABLED: 'false',
      MEMBER_TOOLS: '*',
      ...overrides,
    };
  }

  writeConfigFile(config: Json): void {
    writeFileSync(join(this.folder, 'agentcore.json'), JSON.stringify(config));
  }

  /** Forgets scripts and recordings, and gives the problems that the model and the services had noted. */
  reset(): string[] {
    return [this.model, this.outside].flatMap((server) => {
      server.reset();
      return server.problems.splice(0);
    });
  }

  async stop(): Promise<void> {
    await Promise.all([this.model.stop(), this.outside.stop(), this.redis?.remove(), this.postgres?.remove()]);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
