import { Injectable } from '@nestjs/common';
import { asOwner, type Caller, EndUsers } from '#auth';
import { isObject } from '#core';
import type { RunState } from '#runs';
import { Agents, DirectRuns } from '#sessions';
import { SchemaChecker } from '#tools';
import { readBody } from '../http/input.pipe.js';
import { endUserKeyFor } from '../people/end-user-tokens.js';
import { type AgentRunDto, NamedProfileDto } from './agent-run.dto.js';

interface Terms {
  idempotencyKey?: string;
  requestId: string;
  signal: AbortSignal;
}

/** Runs an agent and waits, for an account's request and for the team's own code. */
@Injectable()
export class AgentRuns {
  constructor(
    private readonly agents: Agents,
    private readonly endUsers: EndUsers,
    private readonly schemas: SchemaChecker,
    private readonly directRuns: DirectRuns,
  ) {}

  /** The run is the asker's own, unless the request names an end user. */
  async run(asker: Caller, agent: string, request: AgentRunDto, { signal, ...terms }: Terms): Promise<RunState> {
    const { message, end_user, context, output_schema, session_id } = request;
    this.agents.get(asker, agent);
    if (output_schema) await this.schemas.accept({ userId: asker.userId, signal }, output_schema);
    const caller = await this.ownerFor(asker, end_user);
    const options = { context: context ?? undefined, output_schema: output_schema ?? undefined };
    return this.directRuns.run(
      caller,
      { agent, message, options, sessionId: session_id ?? undefined, ...terms },
      signal,
    );
  }

  /** The asker, or the end user that they name. That has an account's rights, so that the agent need not be public. */
  async ownerFor(asker: Caller, endUser: unknown): Promise<Caller> {
    if (endUser === undefined || endUser === null) return asker;
    const { id, ...details } = readBody(NamedProfileDto, isObject(endUser) ? endUser : { id: endUser });
    const { userId, profile } = await this.endUsers.save(endUserKeyFor(asker, id, details), details);
    return asOwner(userId, profile);
  }
}
