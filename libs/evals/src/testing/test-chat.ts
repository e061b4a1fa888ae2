import { journalInMemory } from '#agent';
import { acceptWorkflowInput } from '#automation';
import { type Config, type OwnJson, type Variables, workflowIn, type WrittenConfig } from '#config';
import { StartError } from '#core';
import type { AttachedContent } from '#files';
import { type ModelRequest, ScriptedModel, type ScriptedReply } from '#llm';
import { type Attachment, callsOf, replyOf, type RunStatus, type Step, type ToolErrorCode } from '#runs';
import { hasEnded, type RunInMemory, RunsInMemory, statusOf } from './runs-in-memory.js';
import { type StandIn, testConfigOf } from './test-config.js';
import { TestDriver } from './test-driver.js';
import { type Models, withServices } from './test-services.js';

export interface TestOptions {
  /** Whom the agent talks to. Without one it is an account's run. */
  endUser?: {
    id: string;
    tenant?: string;
    name?: string | null;
    attributes?: Record<string, string | number | boolean>;
    private?: unknown;
  };
  /** For every message that has none of its own. */
  context?: OwnJson;
  /** One reply for each request, those of children too. Leave it out for the agent's real model. */
  model?: readonly ScriptedReply[];
  /** By the tool's name. Other tools run for real. */
  tools?: Record<string, StandIn>;
  /** The settings, in place of `process.env` and `.env`. */
  env?: Variables;
}

export interface TestMessage {
  context?: OwnJson;
  /** By name. The model is given a string as it is, and only tools can read bytes. */
  files?: Record<string, string | Uint8Array>;
}

export interface TestCall {
  name: string;
  arguments: OwnJson | null;
  /** Null while the call waits. */
  result: string | null;
  error: ToolErrorCode | null;
}

/** A run, as far as it has got. */
export interface TestRun {
  status: RunStatus;
  /** The answer or the question. */
  text: string | null;
  output: unknown;
  /** Set if it failed. `cause` is what your function threw. */
  error: { code: string; message: string; cause?: unknown } | null;
  calls: TestCall[];
  steps: Step[];
  /** What the model was sent. */
  requests: (Pick<ModelRequest, 'messages' | 'tools'> & { model: string })[];
}

/** A conversation with an agent: the real loop, hooks and policies, with nothing stored and nothing left open. */
export class TestChat {
  private readonly runs: RunsInMemory;
  private readonly models: Models;
  private readonly causes = new Map<RunInMemory, unknown>();
  /** By the turn for which they were made. */
  private readonly requests = new Map<RunInMemory | undefined, TestRun['requests']>();

  private constructor(
    private readonly config: Config,
    private readonly agent: string,
    private readonly options: TestOptions,
  ) {
    const { endUser: given, model } = options;
    const endUser = given && { name: null, attributes: {}, ...given, private: given.private ?? {} };
    this.runs = new RunsInMemory(agent, endUser, config);
    this.models = { scripted: model && new ScriptedModel(model), onRequest: (...sent) => this.note(...sent) };
  }

  /** Rejects for a mistake in the config, as a start would. */
  static async open(written: WrittenConfig | string, agent: string, options: TestOptions): Promise<TestChat> {
    const config = await testConfigOf(written, {
      isScripted: Boolean(options.model),
      standIns: options.tools ?? {},
      env: options.env,
    });
    const workflow = workflowIn(agent);
    if (workflow && !config.workflow(workflow)) throw new StartError(`The config has no workflow ${workflow}.`);
    if (!workflow && !config.agents.has(agent))
      throw new StartError(`The config has no agent ${agent}. It has: ${[...config.agents.keys()].join(', ')}.`);
    const chat = new TestChat(config, agent, options);
    await chat.settle();
    return chat;
  }

  /** Resolves once the run has ended, or waits for somebody. */
  async send(message: string, { context = this.options.context, files = {} }: TestMessage = {}): Promise<TestRun> {
    if (!this.runs.turns.every(hasEnded))
      throw new Error('The last run still waits. Call decide(), or give the tool that it waits for a stand-in.');
    const { redaction } = this.config;
    const options = { context: await redaction.json(context), attachments: await this.attach(files) };
    const run = this.runs.addTurn(await redaction.text(message), options);
    await this.settle();
    return this.show(run);
  }

  /** For a workflow. Resolves once its run has ended, or waits for somebody. Sleeps take no time. */
  async start(input: unknown = {}): Promise<TestRun> {
    const workflow = await acceptWorkflowInput(this.config, workflowIn(this.agent) ?? '', input);
    const run = this.runs.addTurn('', { workflow });
    await this.settle();
    return this.show(run);
  }

  /** Decides the first call that waits, as staff. Gives the run that goes on, or that tells of a background call. */
  async decide({ approved, reason = null }: { approved: boolean; reason?: string | null }): Promise<TestRun> {
    const run = this.runs.all.find((each) => statusOf(each) === 'needs_approval');
    const call = run && [...callsOf(run.steps).values()].find(({ asked, decision }) => asked && !decision)?.asked;
    if (!call) throw new Error('No call waits for a decision.');
    const payload = { call_id: call.payload.call_id, approved, reason, decided_as: 'staff' } as const;
    journalInMemory(new AbortController().signal, run.steps).record({ step_type: 'approval', payload });
    await this.settle();
    return this.show(this.runs.turns.at(-1)!);
  }

  private settle(): Promise<void> {
    const onFailure = (run: RunInMemory, { cause }: Error): void => void this.causes.set(run, cause);
    return withServices(this.config, this.models, (app) =>
      new TestDriver(app, this.runs, this.options.tools ?? {}, onFailure).settle(),
    );
  }

  private async attach(files: NonNullable<TestMessage['files']>): Promise<Attachment[]> {
    const attachments: Attachment[] = [];
    for (const [given, content] of Object.entries(files)) {
      const { id, name, mediaType } = await this.runs.files.create(given, content);
      const attachment = { id, name, media_type: mediaType };
      const shown: AttachedContent =
        typeof content === 'string'
          ? { kind: 'document', text: await this.config.redaction.text(content), leftOut: [] }
          : { kind: 'unread' };
      this.runs.contents.set(attachment, shown);
      attachments.push(attachment);
    }
    return attachments;
  }

  private note(model: string, { messages, tools }: ModelRequest): void {
    const turn = this.runs.turns.find((each) => !hasEnded(each));
    this.requests.set(turn, [...(this.requests.get(turn) ?? []), { model, messages, tools }]);
  }

  private show(run: RunInMemory): TestRun {
    const last = run.steps.at(-1);
    const cause = this.causes.get(run);
    const shown = {
      status: statusOf(run),
      text: replyOf(last) ?? null,
      output: last?.step_type === 'final_answer' ? (last.payload.output ?? null) : null,
      calls: callsIn(run.steps),
      steps: run.steps.map(
        ({ seq, step_type, payload, occurred_at }) => ({ seq, step_type, payload, occurred_at }) as Step,
      ),
      requests: this.requests.get(run) ?? [],
    };
    const error = last?.step_type === 'run_failed' ? { ...last.payload, ...(cause !== undefined && { cause }) } : null;
    // As JSON, which is how a server would have stored it.
    return { ...(JSON.parse(JSON.stringify(shown)) as typeof shown), error };
  }
}

function callsIn(steps: Step[]): TestCall[] {
  return [...callsOf(steps).values()].flatMap(({ asked, recorded, result }) => {
    const call = recorded ?? asked;
    if (!call) return [];
    const { name, arguments: args } = call.payload;
    return { name, arguments: args, result: result?.payload.result ?? null, error: result?.payload.error ?? null };
  });
}
