import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Semaphore } from '#core';
import { AppProcess } from '../support/app-process.js';
import { newEmail, PASSWORD } from '../support/client.js';
import type { Json } from '../support/json.js';
import { Sandbox, type Settings } from '../support/sandbox.js';
import { Postgres, query } from '../support/stores/index.js';
import { ANSWER, InstantModel, type Task } from './instant.model.js';

/** Or a function that gives them, once the stores and the outside services have their addresses. */
type OwnSettings = Settings | ((sandbox: Sandbox) => Promise<Settings>);

const TICKS_PER_SECOND = 100;
/** A slow machine refuses part of a much larger burst. */
const SUBMISSIONS_AT_ONCE = 32;

/** With that of their children that have ended. */
function cpuSecondsOf(pids: number[]): number {
  const ticks = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').slice(11, 15),
  );
  return ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_PER_SECOND;
}

/** One API process and one worker, on a PostgreSQL that syncs each commit, and a light client for them. */
export class Rig {
  readonly model = new InstantModel();
  readonly sandbox = new Sandbox();
  private readonly postgres = new Postgres({ fsync: 'on' });
  private readonly apps: AppProcess[] = [];
  private token = '';
  private settings: Settings = {};
  private runs = 0;

  static async use(work: (rig: Rig) => Promise<void>, settings: OwnSettings = {}): Promise<void> {
    const rig = new Rig();
    try {
      await rig.start(settings);
      await work(rig);
    } finally {
      await Promise.all(rig.apps.map((app) => app.stop('SIGKILL')));
      await Promise.all([rig.model.stop(), rig.sandbox.stop(), rig.postgres.remove()]);
    }
  }

  /** The API's. */
  get url(): string {
    return this.apps[0]!.url;
  }

  get worker(): AppProcess {
    return this.apps[1]!;
  }

  async addWorker(): Promise<void> {
    this.apps.push(await AppProcess.spawn('worker', this.sandbox, this.settings));
    await this.apps.at(-1)!.healthy();
  }

  /** The CPU seconds so far of the API, of all workers, and of PostgreSQL. Linux only. */
  cpuSeconds(): Record<'api' | 'workers' | 'postgres', number> {
    const children = readFileSync(`/proc/${this.postgres.pid}/task/${this.postgres.pid}/children`, 'utf8');
    const [api, ...workers] = this.apps.map(({ pid }) => pid);
    return {
      api: cpuSecondsOf([api!]),
      workers: cpuSecondsOf(workers),
      postgres: cpuSecondsOf([this.postgres.pid, ...children.trim().split(' ').map(Number)]),
    };
  }

  /** The resident memory of API and worker. */
  megabytes(): number[] {
    return this.apps.map(({ pid }) => Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', `${pid}`])) / 1024));
  }

  sql(statement: string, values?: unknown[]): Promise<Json[]> {
    return query(this.sandbox.databaseUrl!, statement, values);
  }

  /** A GET, or a POST if there is a body. Unlike supertest's, its connections are kept. */
  async send(path: string, body?: Json): Promise<string> {
    const options = { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${this.token}` } };
    const [response] = await once(request(this.url + path, options).end(JSON.stringify(body)), 'response');
    const reply = await text(response);
    assert(response.statusCode < 300, reply);
    return reply;
  }

  async newSessions(count: number, tool = 'calculator', agent?: string): Promise<string[]> {
    const ids: string[] = [];
    const body = { name: 'Benchmark', ...(agent ? { agent } : { tools_enabled: [tool] }) };
    while (ids.length < count) ids.push(JSON.parse(await this.send('/sessions', body)).id);
    return ids;
  }

  async submit(session: string, { steps, delayMs, tool }: Task): Promise<string> {
    const message = `Add 17 and 25. ${JSON.stringify({ steps, delayMs, tool, run: ++this.runs })}`;
    return JSON.parse(await this.send(`/sessions/${session}/run`, { message })).run_id;
  }

  /** Reads a run's stream to its end, which must be the model's answer. */
  async follow(runId: string): Promise<void> {
    const stream = await this.send(`/runs/${runId}/stream`);
    assert(stream.includes(ANSWER.join('').trim()) && stream.includes('"completed"'), stream.slice(-500));
  }

  /** Does `count` runs, each in a new session, `clients` at a time, and gives the seconds that they took. */
  async load(count: number, clients: number, task: Task, agent?: string): Promise<number> {
    const sessions = (await this.newSessions(count, undefined, agent)).values();
    this.model.gaps.length = 0;
    const submissions = new Semaphore({ inAll: SUBMISSIONS_AT_ONCE, forOneUser: Infinity });
    const start = performance.now();
    const client = async () => {
      for (const session of sessions) {
        const runId = await submissions.take('benchmark', () => this.submit(session, task));
        await this.follow(runId);
      }
    };
    await Promise.all(Array.from({ length: clients }, client));
    return (performance.now() - start) / 1000;
  }

  private async start(own: OwnSettings): Promise<void> {
    await this.model.start();
    await this.sandbox.start((await this.postgres.start()).url);
    const settings = {
      NODE_ENV: 'production',
      JWT_SECRET: randomBytes(24).toString('hex'),
      ALLOW_REGISTRATION: 'true',
      OPENAI_BASE_URL: `${this.model.url}/v1`,
      MAX_ITERATIONS: '1001',
      LOG_LEVEL: 'warn',
      ...(typeof own === 'function' ? await own(this.sandbox) : own),
    };
    this.settings = settings;
    for (const app of ['api', 'worker'] as const) this.apps.push(await AppProcess.spawn(app, this.sandbox, settings));
    for (const app of this.apps) await app.healthy();
    this.token = JSON.parse(await this.send('/auth/register', { email: newEmail(), password: PASSWORD })).access_token;
  }
}
