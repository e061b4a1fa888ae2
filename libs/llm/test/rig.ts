import 'reflect-metadata';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json as readJson } from 'node:stream/consumers';
import { NestFactory } from '@nestjs/core';
import { CodeDocument, ConfigModule, loadConfig, type Variables } from '#config';
import { TelemetryModule } from '#telemetry';
import {
  type AssistantMessage,
  Embedder,
  type FailedAttempt,
  LlmModule,
  type Message,
  type ModelCall,
  ModelCaller,
  ModelCatalog,
  type ModelRequest,
  type Piece,
  Prices,
  type Reply,
} from '../src/index.js';
import type { Respond } from './replies.js';

export const KEY = 'sk-test-secret-key';
export const HELLO: Message = { role: 'user', content: 'Hello.' };

export interface Seen {
  url: string;
  headers: IncomingHttpHeaders;

  body: any;
  at: number;
  port: number | undefined;
  closed: Promise<unknown>;
}

type Script = Respond | { choose(request: Seen): Respond | Promise<Respond> };
type Question = Partial<ModelCall> & Partial<ModelRequest>;

export interface Rig {
  caller: ModelCaller;
  catalog: ModelCatalog;
  embedder: Embedder;
  prices: Prices;
  requests: Seen[];
  pieces: Piece[];
  failures: FailedAttempt[];
  /** Responses are used in order, and the last repeats. */
  play(...scripts: Script[]): void;
  ask(question?: Question): Promise<Reply>;
}

const cleanups: (() => unknown)[] = [];

export async function closeRigs(): Promise<void> {
  for (const cleanup of cleanups.splice(0)) await cleanup();
}

/** The real module, with a scripted provider on loopback as its only address. */
export async function startRig(env: Variables = {}, models?: (url: string) => object): Promise<Rig> {
  const requests: Seen[] = [];
  let scripts: Script[] = [];
  const server = createServer((request, response) => {
    const closed = once(response, 'close');
    void (request.method === 'GET' ? Promise.resolve() : readJson(request)).then(async (body) => {
      const { url = '', headers, socket } = request;
      const seen = { url, headers, body, at: performance.now(), port: socket.remotePort, closed };
      requests.push(seen);
      const script = scripts.length > 1 ? scripts.shift() : scripts[0];
      (typeof script === 'object' ? await script.choose(seen) : script)?.(response);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const folder = mkdtempSync(join(tmpdir(), 'agentcore-llm-'));
  const document = new CodeDocument(join(folder, 'agentcore.config.ts'), { models: models?.(url) });
  const config = loadConfig(
    {
      ENV_FILE: join(folder, 'none'),
      LOG_LEVEL: 'silent',
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: KEY,
      CHAT_MODEL: 'first',
      LLM_RETRY_BASE_MS: '1',
      ...env,
    },
    document,
  );
  rmSync(folder, { recursive: true });
  const root = { module: class Root {}, imports: [ConfigModule.with(config), TelemetryModule, LlmModule] };
  const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
  cleanups.unshift(() => app.close());

  const rig: Rig = {
    caller: app.get(ModelCaller),
    catalog: app.get(ModelCatalog),
    embedder: app.get(Embedder),
    prices: app.get(Prices),
    requests,
    pieces: [],
    failures: [],
    play: (...given) => void (scripts = given),
    ask: ({ messages = [HELLO], tools = [], output, cacheKey, ...call } = {}) =>
      rig.caller.reply({
        request: () => ({ messages, tools, output, cacheKey }),
        signal: new AbortController().signal,
        onPiece: (piece) => rig.pieces.push(piece),
        onFailedAttempt: (attempt) => rig.failures.push(attempt),
        ...call,
      }),
  };
  return rig;
}

/** The history after a reply and its tools' results, as it would come back from storage. */
export function after({ content, calls, opaque }: Omit<AssistantMessage, 'role'>, result = 'ok'): Message[] {
  const results = calls.map(({ id }) => ({ role: 'tool', callId: id, content: result }));
  return JSON.parse(JSON.stringify([HELLO, { role: 'assistant', content, calls, opaque }, ...results])) as Message[];
}
