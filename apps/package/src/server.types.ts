import type { IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import type { RunStatus } from '#runs';
import type { AgentCoreConfig } from './define.js';

/** What `createAgentCore` is given. */
export interface AgentCoreOptions {
  /** Its paths are relative to the working directory. */
  config: AgentCoreConfig;
  /** The settings, in place of `process.env` and `.env`. */
  env?: Record<string, string | undefined>;
}

/** What you know of one of your customers. What you leave out stays as it is stored. */
export interface EndUserDetails {
  /** Their company. One id in two tenants is two people. */
  tenant?: string;
  name?: string | null;
  /** The model is told these. */
  attributes?: Record<string, string | number | boolean>;
  /** Any JSON of up to 8,000 bytes, for your functions and tools alone. */
  private?: unknown;
}

export interface RunRequest<Output = unknown> {
  message: string;
  /** Whom the run is for. The agent need not be public. */
  endUser?: EndUserDetails & { id: string };
  /** For your functions and tools. */
  context?: Record<string, unknown>;
  /** What the answer must fit. The agent then asks no question. */
  schema?: z.ZodType<Output> | Record<string, unknown>;
  /** A session of this agent and user, to go on in. By default a new one. */
  sessionId?: string;
  /** The same key and request gives the same run. */
  idempotencyKey?: string;
}

export interface RunResult<Output = unknown> {
  /** `waiting` means that a child's call needs approval. */
  status: RunStatus;
  /** The answer or the question. */
  text: string | null;
  /** Null unless the model gave an answer under a schema. */
  output: Output | null;
  /** Set if the run failed. */
  error: { code: string; message: string } | null;
  /** The files that its tools made. */
  attachments: { id: string; name: string; media_type: string }[];
  runId: string;
  sessionId: string;
}

export interface StartRequest extends Pick<RunRequest, 'endUser' | 'idempotencyKey'> {
  input?: unknown;
}

export interface Started {
  runId: string;
  sessionId: string;
}

export interface TokenRequest extends EndUserDetails {
  /** Seconds. By default an hour. */
  expires_in?: number;
  /** The only agents that the token can see or talk to. */
  agents?: string[];
  /** A visitor's token. Their sessions, files and memories become this end user's. */
  visitor_token?: string;
}

export interface Token {
  access_token: string;
  token_type: 'bearer';
  expires_at: string;
}

/** What your own code can ask of AgentCore, with no request and no admin. A refusal rejects with an error that has a `code`. */
export interface AgentCoreCalls {
  /** Resolves once a workflow's run is stored. */
  start: (workflow: string, request?: StartRequest) => Promise<Started>;
  /** Waits, through children and callbacks, until the run ends or needs a person. */
  run: <Output = unknown>(agent: string, request: RunRequest<Output>) => Promise<RunResult<Output>>;
  /** Makes or updates an end user, and gives a token for their browser. */
  createToken: (id: string, request?: TokenRequest) => Promise<Token>;
}

/** A running API and worker. */
export interface AgentCoreServer extends AgentCoreCalls {
  /** Answers every request that it is given. `request.url` must have the mount path cut off, as Express does. */
  handler: (request: IncomingMessage, response: ServerResponse) => void;
  /** Lets running tools finish, hands the runs on, and closes every connection and timer. */
  close: () => Promise<void>;
}
