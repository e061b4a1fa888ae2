import { Injectable } from '@nestjs/common';
import { Agent, type Brief, type CallPolicy, type Input, type Journal } from '#agent';
import { Config } from '#config';
import { Provenance } from '#provenance';
import { storedResult } from '#runs';
import { ConnectedCalls, SchemaChecker, Scripts } from '#tools';
import { contextOf } from './functions/team-functions.js';
import { HOOKS, WORKFLOW_HOOKS } from './hooks/hook-list.js';
import { HookedRun } from './hooks/hooked-run.js';
import type { RunFacts } from './run-facts.js';
import { RunTools } from './run-tools.js';

/** Puts a run to the loop. Here, and nowhere in the loop, its trigger, its agent and the settings have their say. */
@Injectable()
export class Runner {
  constructor(
    private readonly agent: Agent,
    private readonly tools: RunTools,
    private readonly scripts: Scripts,
    private readonly connected: ConnectedCalls,
    private readonly schemas: SchemaChecker,
    private readonly provenance: Provenance,
    private readonly config: Config,
  ) {}

  async run(facts: RunFacts, journal: Journal, modelSignal: AbortSignal): Promise<void> {
    const { run, spec } = facts;
    const brief: Brief = {
      ...facts,
      input: this.workflowOf(facts, journal.signal) ?? inputOf(facts),
      ...(await this.tools.of(facts, journal, modelSignal)),
      advanceScript: (execution, job) => this.scripts.advance(run.user_id, execution, job, journal.signal),
      context: contextOf(facts),
      clientContext: run.options.context,
      cacheKey: run.session_id,
      contextTokens: this.config.settingsOf(spec).contextTokens,
      isConnected: (connection) =>
        facts.read(() => this.connected.isConnected(connection, { userId: run.user_id, tenant: facts.user.tenant })),
      policy: policyOf(facts, this.config),
    };
    const { provenance, schemas, config } = this;
    const hooked = new HookedRun(facts, brief.tools, journal, { provenance, schemas, config });
    let isStored = false;
    try {
      await this.agent.run(
        brief,
        journal,
        (run.options.workflow ? WORKFLOW_HOOKS : HOOKS).map((hookFor) => hookFor(hooked)),
        modelSignal,
      );
      isStored = true;
    } finally {
      hooked.close(isStored);
    }
  }

  private workflowOf(facts: RunFacts, signal: AbortSignal): Input | undefined {
    const { workflow } = facts.run.options;
    const { config } = this;
    return (
      workflow && {
        kind: 'workflow',
        workflow: config.workflow(workflow.name),
        input: workflow.input,
        findTool: (name) => this.tools.find(facts, name, signal),
        hasOutput: (agent) => config.agents.get(agent)?.outputSchema !== undefined,
        idleSeconds: config.env.RUN_TIMEOUT,
      }
    );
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
    asStored: (result, call) => storedResult(result, config, spec, call),
  };
}
