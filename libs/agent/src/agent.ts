import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { ModelCaller } from '#llm';
import { Provenance, type RunProvenance } from '#provenance';
import { offerTool, SchemaChecker, type ToolDefinition, ToolRegistry } from '#tools';
import { checkReply, holdsReplies, withReceipts } from './answers.js';
import { CallPlanner } from './call-planner.js';
import { withCitations } from './citations.js';
import { Dispatcher } from './dispatcher.js';
import { DoneBefore } from './done-before.js';
import { findEnding } from './ending.js';
import { judgeOutput, outputRuleOf } from './output.js';
import type { Brief, Journal } from './ports.js';
import { instructionsFor } from './prompt.js';
import { ASK_USER } from './questions.js';
import { toolsOf } from './run-tools.js';
import { Trace } from './trace.js';
import { tracedRunOf } from './traced-run.js';
import { Transcript } from './transcript.js';

interface Means {
  tools: ToolDefinition[];
  doneBefore: DoneBefore;
  provenance: RunProvenance;
}

@Injectable()
export class Agent {
  constructor(
    private readonly models: ModelCaller,
    private readonly registry: ToolRegistry,
    private readonly schemas: SchemaChecker,
    private readonly provenance: Provenance,
    private readonly config: Config,
  ) {}

  /**
   * Takes a run from wherever its journal stands until it ends or parks. `modelSignal` stops only model calls, so
   * that a worker which is shutting down still finishes its tools.
   */
  async run(brief: Brief, journal: Journal, modelSignal: AbortSignal): Promise<void> {
    const tools = await toolsOf(brief, this.registry, modelSignal);
    const doneBefore = new DoneBefore(brief.replacedCalls, tools);
    const traced = tracedRunOf({ ...brief, replacedCalls: doneBefore.sources }, journal.steps);
    const provenance = this.provenance.follow(traced, journal.signal);
    let isStored = false;
    try {
      await this.loop(brief, journal, { tools, doneBefore, provenance }, modelSignal);
      isStored = true;
    } finally {
      provenance.close(isStored);
    }
  }

  private async loop(
    brief: Brief,
    journal: Journal,
    { tools, doneBefore, provenance }: Means,
    modelSignal: AbortSignal,
  ): Promise<void> {
    const { spec } = brief;
    const trace = new Trace(journal.steps, brief.run.options.call, spec.askUser);
    const planner = new CallPlanner(brief, journal.steps, tools, provenance, doneBefore, this.config);
    const dispatcher = new Dispatcher(brief, journal, planner, this.config);
    const budget = this.config.settingsOf(spec).contextTokens;
    const offered = tools.map((tool) => offerTool(tool, spec));
    if (spec.askUser) offered.push(offerTool(ASK_USER, { thought: spec.thought, grounding: 'off' }));
    const transcript = new Transcript(brief, trace, {
      instructions: instructionsFor(brief),
      notes: doneBefore.notes(budget),
      tools: offered,
      budget,
    });

    for (;;) {
      await dispatcher.settle(trace.openCalls);
      if (trace.openCalls.length) {
        await journal.park();
        break;
      }
      const ending = findEnding(trace, brief);
      if (ending) {
        journal.record(await withReceipts(withCitations(ending, brief, journal.steps), brief, provenance));
        await journal.commit();
        break;
      }
      await this.askModel(brief, journal, provenance, transcript, trace.iterations.length, modelSignal);
    }
  }

  /** Asks the model and records its reply, which is committed together with the calls that it makes. */
  private async askModel(
    brief: Brief,
    journal: Journal,
    provenance: RunProvenance,
    transcript: Transcript,
    iteration: number,
    signal: AbortSignal,
  ): Promise<void> {
    signal.throwIfAborted();
    // The last results are stored while the model is already working.
    void journal.commit();
    const startedAt = performance.now();
    const isHeld = holdsReplies(brief);
    const reply = await this.models.reply({
      model: brief.spec.model,
      settings: brief.spec.settings,
      signal,
      request: (budget, isFallback) => transcript.request(budget, isFallback),
      meter: brief.meter,
      shrink: () => transcript.shrink(),
      onPiece: isHeld ? undefined : (piece) => journal.stream(iteration, piece),
      onFailedAttempt: (attempt) => {
        journal.record({ step_type: 'llm_retry', payload: { iteration, ...attempt } });
        void journal.commit();
      },
    });
    const { model, content, calls, opaque, usage, costUsd, isTruncated } = reply;
    const duration_ms = Math.round(performance.now() - startedAt);
    const schema = brief.spec.outputSchema;
    const asker = { userId: brief.run.user_id, signal: journal.signal };
    const rule = schema && !calls.length && outputRuleOf(schema, this.config.agents.get(brief.run.agent ?? ''));
    // A reply whose run is stopped during its checks leaves no step.
    const countAnyway = async (error: unknown): Promise<never> => {
      await brief.meter?.(reply);
      throw error;
    };
    const verdict = rule ? await judgeOutput(reply, rule, this.schemas, asker).catch(countAnyway) : undefined;
    const isSentBack = Boolean(verdict?.objection);
    const checked = isHeld ? await checkReply(reply, isSentBack, brief, provenance).catch(countAnyway) : undefined;
    if (checked?.shown.content) journal.stream(iteration, { kind: 'content', delta: content });
    journal.record({
      step_type: 'llm_call',
      payload: {
        iteration,
        model,
        content,
        ...checked?.shown,
        tool_calls: calls.map(({ name }) => name),
        tokens_used: usage.input + usage.output,
        input_tokens: usage.input,
        reasoning_tokens: usage.reasoning,
        ...(usage.cached > 0 && { cached_tokens: usage.cached }),
        ...(usage.cacheWrite > 0 && { cache_write_tokens: usage.cacheWrite }),
        ...(costUsd !== undefined && { cost_usd: costUsd }),
        duration_ms,
        ...(isTruncated && { truncated: true }),
      },
      detail: { calls, opaque, ...verdict, ungrounded: checked?.ungrounded },
    });
  }
}
