import { Injectable } from '@nestjs/common';
import { Agent, type Brief, type CallPolicy, type Input, type Journal } from '#agent';
import { Config } from '#config';
import { Provenance } from '#provenance';
import { storedResult } from '#runs';
import { ConnectedCalls, SchemaChecker, ToolRegistry } from '#tools';
import { contextOf } from './functions/team-functions.js';
import { HOOKS } from './hooks/hook-list.js';
import { HookedRun } from './hooks/hooked-run.js';
import type { RunFacts } from './run-facts.js';
import { toolsOf } from './run-tools.js';

/** Puts a run to the loop. Here, and nowhere in the loop, its trigger, its agent and the settings have their say. */
@Injectable()
export class Runner {
  constructor(
    private readonly agent: Agent,
    private readonly registry: ToolRegistry,
    private readonly connected: ConnectedCalls,
    private readonly schemas: SchemaChecker,
    private readonly provenance: Provenance,
    private readonly config: Config,
  ) {}

  async run(facts: RunFacts, journal: Journal, modelSignal: AbortSignal): Promise<void> {
    const { run, spec } = facts;
    const brief: Brief = {
      ...facts,
      input: inputOf(facts),
      tools: await toolsOf(facts, this.registry, journal, modelSignal),
      context: contextOf(facts),
      clientContext: run.options.context,
      cacheKey: run.session_id,
      contextTokens: this.config.settingsOf(spec).contextTokens,
      isConnected: (connection) =>
        this.connected.isConnected(connection, { userId: run.user_id, tenant: facts.user.tenant }),
      policy: policyOf(facts, this.config),
    };
    const { provenance, schemas, config } = this;
    const hooked = new HookedRun(facts, brief.tools, journal, { provenance, schemas, config });
    let isStored = false;
    try {
      await this.agent.run(
        brief,
        journal,
        HOOKS.map((hookFor) => hookFor(hooked)),
        modelSignal,
      );
      isStored = true;
    } finally {
      hooked.close(isStored);
    }
  }
}

function inputOf({ run: { turn, is_answer, user_message, options }, beganAt }: RunFacts): Input {
  const { call, outcome, attachments, output_schema, preface } = options;
  if (call) return { kind: 'call', call, attachments };
  const said = preface ? `${preface}\n\n${user_message}` : user_message;
  return { kind: 'turn', turn, is_answer, user_message: said, began_at: beganAt, outcome, attachments, output_schema };
}

function policyOf({ run, spec }: RunFacts, config: Config): CallPolicy {
  return {
    approverOf: ({ approver = 'staff' }) => (run.agent === null ? undefined : approver),
    mayDefer: ({ background = false }) => background && run.root_session_id === null,
    secondsFor: ({ timeout }) => timeout ?? config.env.TOOL_TIMEOUT,
    // The key is in the query, which no log of ours holds.
    callbackUrlOf: (key) => `${config.env.PUBLIC_URL}/callbacks/${run.id}?key=${key}`,
    redact: (text) => config.redaction.text(config.withoutSecrets(text)),
    asStored: (result) => storedResult(result, config, spec),
  };
}
