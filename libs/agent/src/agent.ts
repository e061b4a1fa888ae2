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
import { judgeOutput } from './output.js';
import type { Brief, Journal } from './ports.js';
import { backgroundOf, contextOf, instructionsFor } from './prompt.js';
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
   * that a worker which is shutting down still finishes its tools. Gives the earliest turn that the model still saw.
   */
  async run(brief: Brief, journal: Journal, modelSignal: AbortSignal): Promise<{ firstTurn: number }> {
    const tools = await toolsOf(brief, this.registry, modelSignal);
    const doneBefore = new DoneBefore(brief.replacedCalls, tools);
    const traced = tracedRunOf({ ...brief, replacedCalls: doneBefore.sources }, journal.steps);
    const provenance = this.provenance.follow(traced, journal.signal);
    let isStored = false;
    try {
      const seen = await this.loop(brief, journal, { tools, doneBefore, provenance }, modelSignal);
      isStored = true;
      return seen;
    } finally {
      provenance.close(isStored);
    }
  }

  private async loop(
    brief: Brief,
    journal: Journal,
    { tools, doneBefore, provenance }: Means,
    modelSignal: AbortSignal,
  ): Promise<{ firstTurn: number }> {
    const trace = new Trace(journal.steps, brief.run.options.call);
    const planner = new CallPlanner(brief, journal.steps, tools, provenance, doneBefore, this.config);
    const dispatcher = new Dispatcher(brief, journal, planner, this.config);
    const transcript = new Transcript(brief, trace, {
      instructions: instructionsFor(brief),
      background: backgroundOf(brief),
      context: contextOf(brief, doneBefore, this.config.env.CONTEXT_TOKENS),
      tools: [...tools.map((tool) => offerTool(tool, brief.spec.grounding)), offerTool(ASK_USER, 'off')],
      budget: this.config.env.CONTEXT_TOKENS,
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
    return { firstTurn: transcript.firstTurn };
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
      signal,
      request: () => transcript.request(),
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
    const verdict = schema && !calls.length ? await judgeOutput(reply, schema, this.schemas, asker) : undefined;
    const checked = isHeld ? await checkReply(reply, Boolean(verdict?.objection), brief, provenance) : undefined;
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
        ...(costUsd !== undefined && { cost_usd: costUsd }),
        duration_ms,
        ...(isTruncated && { truncated: true }),
      },
      detail: { calls, opaque, ...verdict, ungrounded: checked?.ungrounded },
    });
  }
}
