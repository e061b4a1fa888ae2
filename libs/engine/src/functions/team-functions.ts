import type { z } from 'zod';
import {
  type AgentFunctions,
  type Config,
  DECISIONS,
  type FunctionName,
  type RunContext,
  type RunsEndUser,
} from '#config';
import { askInTime, cleanJson, HookFailure } from '#core';
import type { Arguments, CallPlace, Run, Spec, ToolResult } from '#runs';
import { describeIssues, type ToolDefinition } from '#tools';

type Decided<Name extends keyof typeof DECISIONS> = z.output<(typeof DECISIONS)[Name]> | undefined;

/** A run, as far as the team's functions know of it. */
export interface Subject {
  run: Pick<Run, 'id' | 'user_id' | 'session_id' | 'root_session_id' | 'agent' | 'options'>;
  spec: Pick<Spec, 'functions'>;
  user: { endUser?: RunsEndUser; tenant?: string };
}

/** A copy, so that no code of the team's can change what the server binds or hands on. */
export function contextOf({ run, user }: Omit<Subject, 'spec'>): Omit<RunContext, 'signal'> {
  return {
    runId: run.id,
    sessionId: run.root_session_id ?? run.session_id,
    agent: run.agent ?? undefined,
    userId: run.user_id,
    endUser: user.endUser && structuredClone(user.endUser),
    tenant: user.tenant ?? user.endUser?.tenant,
    context: run.options.context ? structuredClone(run.options.context) : {},
  };
}

/** Asks the team's functions about one run. Each method rejects with a HookFailure if one breaks its contract. */
export class TeamFunctions {
  private context?: Omit<RunContext, 'signal'>;

  constructor(
    private readonly subject: Subject,
    private readonly config: Config,
    private readonly signal: AbortSignal,
  ) {}

  /** By the run's version, whatever this worker's config says. */
  has(name: FunctionName): boolean {
    return this.subject.spec.functions?.includes(name) ?? false;
  }

  /** Gives nothing if the run has no such function. `given` comes before the run among its arguments. */
  async ask<Name extends FunctionName>(name: Name, ...given: object[]): Promise<Decided<Name>> {
    if (!this.has(name)) return undefined;
    const code: AgentFunctions = this.config.agents.get(this.subject.run.agent ?? '')?.code ?? {};
    const own = code[name] as ((...args: unknown[]) => unknown) | undefined;
    if (!own) throw new HookFailure(labelOf(name), "is missing from this worker's config");
    return this.decide(name, labelOf(name), (run) => own(...given, run));
  }

  async askApproval({ name, approval }: ToolDefinition, args: Arguments): Promise<boolean> {
    if (typeof approval !== 'function') return false;
    return (
      (await this.decide('approval', `approval of ${name}`, (run) => approval(structuredClone(args), run))) ?? false
    );
  }

  /** The text to store in a result's place, if that is another. */
  async askAboutResult(
    { name, parent_call_id: parentCallId }: CallPlace & { name: string },
    args: Arguments | null,
    { result, error }: ToolResult,
  ): Promise<string | undefined> {
    const given = { name, arguments: structuredClone(args), result, error, ...(parentCallId && { parentCallId }) };
    const decided = await this.ask('result', given);
    return decided?.result === result ? undefined : decided?.result;
  }

  private async decide<Name extends keyof typeof DECISIONS>(
    name: Name,
    label: string,
    ask: (run: RunContext) => unknown,
  ): Promise<Decided<Name>> {
    const context = (this.context ??= contextOf(this.subject));
    const answer = await askInTime(label, this.config.env.TOOL_TIMEOUT, this.signal, (signal) =>
      ask({ ...context, signal }),
    );
    if (answer === undefined || answer === null) return undefined;
    const { data, error } = DECISIONS[name].safeParse(answer);
    if (error) throw new HookFailure(label, `gave what it may not (${describeIssues(error, 'its answer')})`);
    // A secret that it let slip would reach a step, and perhaps a model.
    return cleanJson(JSON.parse(this.config.withoutSecrets(JSON.stringify(data)))) as Decided<Name>;
  }
}

export function labelOf(name: FunctionName): string {
  return name === 'prompt' ? name : `hooks.${name}`;
}
