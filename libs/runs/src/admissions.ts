import { Injectable } from '@nestjs/common';
import { type Caller, ownScopeOf, type Profile, TEAM_USER_ID } from '#auth';
import { type AgentDefinition, Config } from '#config';
import { Database, type Queryable, type Transaction } from '#database';
import type { Trigger } from './step.types.js';
import { type Budget, budgetOf } from './usage/budgets.js';

/** The server, when it starts a run by itself. No cap holds that back, and no budget but a tenant's, for a workflow. */
export interface Server {
  kind: 'server';
  userId: string;
  trigger: Trigger;
  agent: Pick<AgentDefinition, 'name' | 'version' | 'functions'>;
  /** The run is stored together with its cause, if that is stored too. */
  transaction?: Transaction;
}

/** What the session must allow, and how its run is counted. */
export interface Admission {
  connection: Queryable;
  trigger: Trigger;
  cap: number | null;
  /** Whether its tenant's budget holds. */
  isPaidFor: boolean;
  /** From `termsOf`. */
  terms: string;
  /** The only session that is open to it. */
  conversationId?: string;
  /** Whether a session that its customer has deleted is closed to it. */
  withoutHidden?: boolean;
  /** The only agents whose sessions are open to it. */
  agents?: string[];
  profile?: Profile;
}

/** Says on which terms a caller, or the server, may start a run. */
@Injectable()
export class Admissions {
  private readonly terms: Record<'ofAllAgents' | 'ofPublicAgents', string>;

  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {
    const agents = [...config.agents.values()];
    this.terms = {
      ofAllAgents: termsOf(agents),
      ofPublicAgents: termsOf(agents.filter((agent) => agent.public)),
    };
  }

  of(from: Caller | Server): Admission {
    if (from.kind === 'server') {
      const terms = termsOf([
        {
          name: from.agent.name,
          version: from.agent.version,
          functions: from.trigger === 'message' ? from.agent.functions : undefined,
        },
      ]);
      return {
        connection: from.transaction ?? this.database,
        trigger: from.trigger,
        cap: null,
        isPaidFor: from.trigger === 'workflow',
        terms,
        withoutHidden: true,
      };
    }
    const { RATE_LIMIT_ENABLED, MAX_ACTIVE_RUNS_PER_USER } = this.config.env;
    return {
      ...ownScopeOf(from, 'use'),
      connection: this.database,
      trigger: 'message',
      isPaidFor: true,
      // The team's own code starts runs for many people under one id.
      cap: RATE_LIMIT_ENABLED && from.userId !== TEAM_USER_ID ? MAX_ACTIVE_RUNS_PER_USER : null,
      terms: from.kind === 'end_user' || from.tenant ? this.terms.ofPublicAgents : this.terms.ofAllAgents,
      profile: from.profile,
    };
  }
}

/** What `INSERT_RUN` needs to know of each agent. */
function termsOf(agents: (Pick<AgentDefinition, 'name' | 'version' | 'functions'> & Budget)[]): string {
  const terms = agents.map((agent) => [
    agent.name,
    { version: agent.version, budget: budgetOf(agent), screens: agent.functions?.includes('message') },
  ]);
  return JSON.stringify(Object.fromEntries(terms));
}
