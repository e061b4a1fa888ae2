import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import supertest, { type Test } from 'supertest';
import { EventStream, type Frame } from './event-stream.js';
import type { Json } from './json.js';
import { assertSound, ENDINGS, Trace } from './trace.js';
import { until } from './until.js';

export const PASSWORD = 'correct horse battery';

export type Method = 'get' | 'post' | 'put' | 'patch' | 'delete';

/** A message, or a script that has one. */
type Message = string | { message: string };

export function newEmail(): string {
  return `${randomUUID()}@example.com`;
}

/** One caller of the API. It reads `server.url` for each request, so it outlives a restart. */
export class Client {
  constructor(
    private readonly server: { url: string },
    public token?: string,
  ) {}

  /** A supertest request with this caller's token. */
  request(method: Method, path: string, body?: Json): Test {
    return supertest(this.server.url)[method](path).set(this.authorization).send(body);
  }

  /** The body of a response that must have this status. */
  async expect(status: number, method: Method, path: string, body?: Json): Promise<Json> {
    const response = await this.request(method, path, body);
    assert.equal(response.status, status, `${method} ${path} gave ${response.status}, not ${status}: ${response.text}`);
    return response.body;
  }

  get(path: string): Promise<Json> {
    return this.expect(200, 'get', path);
  }

  /** Every page of a list, by its `Link` headers. */
  async pages(path: string): Promise<Json[][]> {
    const { body, links } = await this.request('get', path).expect(200);
    if (!links.next) return [body];
    const { pathname, search } = new URL(links.next, this.server.url + path);
    return [body, ...(await this.pages(pathname + search))];
  }

  /** Makes an account, and acts as it from now on. */
  async register(fields: Json = {}): Promise<this> {
    const body = { email: newEmail(), password: PASSWORD, ...fields };
    this.token = (await this.expect(201, 'post', '/auth/register', body)).access_token;
    return this;
  }

  logIn(username: string, password = PASSWORD): Test {
    return this.request('post', '/auth/token').type('form').send({ grant_type: 'password', username, password });
  }

  /** Makes a session and gives its id. It has a name, so that no title is asked for. */
  async newSession(tools: string[] = [], fields: Json = {}): Promise<string> {
    return (await this.expect(201, 'post', '/sessions', { name: 'Test', tools_enabled: tools, ...fields })).id;
  }

  async newSessionWith(agent: string, fields: Json = {}): Promise<string> {
    return (await this.expect(201, 'post', '/sessions', { name: 'Test', agent, ...fields })).id;
  }

  async sessionToken(sessionId: string): Promise<Client> {
    return new Client(this.server, (await this.expect(201, 'post', `/sessions/${sessionId}/token`)).access_token);
  }

  /** Waits for a run to park, and gives the address at which its latest call is decided. */
  async parked(runId: string): Promise<string> {
    await until('the run to park', async () => (await this.statusOf(runId)) === 'needs_approval');
    return `/runs/${runId}/approvals/${(await this.get(`/runs/${runId}/steps`)).at(-1).payload.call_id}`;
  }

  /** Waits for a run to have no worker and no call but waiting ones, and gives its `waiting` steps' payloads. */
  async waiting(runId: string): Promise<Json[]> {
    await until('the run to wait', async () => (await this.statusOf(runId)) === 'waiting');
    return new Trace({}, await this.get(`/runs/${runId}/steps`)).payloads('waiting');
  }

  /** Submits a message and gives the run's id. */
  async submit(sessionId: string, said: Message, fields: Json = {}): Promise<string> {
    const message = typeof said === 'string' ? said : said.message;
    return (await this.expect(202, 'post', `/sessions/${sessionId}/run`, { message, ...fields })).run_id;
  }

  async statusOf(runId: string): Promise<string> {
    return (await this.get(`/runs/${runId}/status`)).status;
  }

  /** Waits for a run's end, and asserts that its trace is sound and its status this one (null: any). */
  async ended(runId: string, status: string | null = 'completed', seconds?: number): Promise<Trace> {
    const probe = async (): Promise<Json> => {
      const run = await this.get(`/runs/${runId}/status`);
      return Object.values(ENDINGS).includes(run.status) && run;
    };
    const run = await until(`run ${runId} to end`, probe, seconds);
    const trace = new Trace(run, await this.get(`/runs/${runId}/steps`));
    assertSound(trace);
    if (status) assert.equal(run.status, status, `The run ended with ${JSON.stringify(trace.steps.at(-1))}`);
    return trace;
  }

  async run(sessionId: string, said: Message, status = 'completed', fields: Json = {}): Promise<Trace> {
    return this.ended(await this.submit(sessionId, said, fields), status);
  }

  stream(runId: string, lastEventId?: string): Promise<EventStream> {
    const headers = { ...this.authorization, ...(lastEventId && { 'last-event-id': lastEventId }) };
    return EventStream.open(`${this.server.url}/runs/${runId}/stream`, headers);
  }

  events(sessionId: string, lastEventId?: string): Promise<EventStream> {
    const headers = { ...this.authorization, ...(lastEventId && { 'last-event-id': lastEventId }) };
    return EventStream.open(`${this.server.url}/sessions/${sessionId}/events`, headers);
  }

  /** The whole stream, or all that follows `lastEventId`. */
  async frames(runId: string, lastEventId?: string): Promise<Frame[]> {
    return (await this.stream(runId, lastEventId)).toEnd();
  }

  private get authorization(): Record<string, string> {
    return this.token ? { authorization: `Bearer ${this.token}` } : {};
  }
}
