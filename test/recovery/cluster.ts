import { afterAll, afterEach, beforeAll, describe, expect } from '@jest/globals';
import { type App, AppProcess } from '../support/app-process.js';
import { Client } from '../support/client.js';
import type { Json } from '../support/json.js';
import { Sandbox, type Settings } from '../support/sandbox.js';
import { STORES_BIN } from '../support/stores/index.js';
import { copyTemplate } from '../support/template-database.js';
import type { Step } from '../support/trace.js';
import { until } from '../support/until.js';
import { Shop } from './shop.js';

/** For tests that need more than one process, and so PostgreSQL and Redis. */
export const describeOnServers = STORES_BIN ? describe : describe.skip;

/** For a hook or test that boots several processes. */
export const SLOW_MS = 240_000;

const JWT_SECRET = 'one secret for every process of a test';

/** Real processes around one sandbox. They live until the file ends, since each takes seconds to boot. */
export class Cluster {
  readonly sandbox = new Sandbox();
  readonly shop = new Shop(this.sandbox);
  /** Talks to the API that `connect` was last given. */
  user!: Client;
  private readonly processes: AppProcess[] = [];

  /** `ownsPostgres` gives it a server to stop and freeze, in place of a database on the shared one. */
  constructor(
    private readonly settings: Settings,
    { ownsPostgres = false } = {},
  ) {
    beforeAll(async () => {
      await this.sandbox.start(ownsPostgres ? undefined : process.env.TEST_POSTGRES_URL);
      copyTemplate(this.sandbox);
      this.shop.open();
    }, SLOW_MS);
    afterEach(() => {
      const { model, outside } = this.sandbox;
      expect([...model.problems.splice(0), ...outside.problems.splice(0)]).toEqual([]);
    });
    afterAll(async () => {
      await Promise.all(this.processes.map((process) => process.stop('SIGKILL')));
      await this.sandbox.stop();
    });
  }

  async spawn(app: App, settings?: Settings): Promise<AppProcess> {
    const process = await AppProcess.spawn(app, this.sandbox, { JWT_SECRET, ...this.settings, ...settings });
    this.processes.push(process);
    return process;
  }

  async start(app: App, settings?: Settings): Promise<AppProcess> {
    return (await this.spawn(app, settings)).healthy();
  }

  async connect(api: AppProcess): Promise<Client> {
    return (this.user = this.user ? this.through(api) : await new Client(api).register());
  }

  /** The same user at another API process. */
  through(api: AppProcess): Client {
    return new Client(api, this.user.token);
  }

  newSession(): Promise<string> {
    return this.user.newSession(Shop.TOOLS);
  }

  /** Submits a script's message in a new session, and gives the run's id. */
  async submit(script: { message: string }): Promise<string> {
    return this.user.submit(await this.newSession(), script);
  }

  /** Waits until the run has a step of this type, and gives its payload. */
  async stored(runId: string, type: string): Promise<Json> {
    const probe = async () => (await this.user.get(`/runs/${runId}/steps`)).find((s: Step) => s.step_type === type);
    return (await until(`a ${type} step`, probe)).payload;
  }

  async approve(runId: string): Promise<void> {
    const { call_id } = await this.stored(runId, 'needs_approval');
    await this.user.expect(204, 'post', `/runs/${runId}/approvals/${call_id}`, { approved: true });
  }
}
