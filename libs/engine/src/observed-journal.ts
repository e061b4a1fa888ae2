import type { Journal } from '#agent';
import { isListedIn } from '#config';
import type { Piece } from '#llm';
import {
  type CallPlace,
  type Ending,
  endingStatus,
  type NewStep,
  type OwnedRun,
  replyOf,
  type Step,
  unprivateArguments,
} from '#runs';
import { type Instruments, type Log, toolSpan } from '#telemetry';
import { agentToolName, FILE_TOOLS, FIND_TOOLS, HAND_OFF, READ_SKILL, RUN_CODE, searchToolName } from '#tools';

const OWN_TOOLS = ['ask_user', HAND_OFF, FIND_TOOLS, READ_SKILL, RUN_CODE, ...FILE_TOOLS.map(({ name }) => name)];

interface CallOutcome {
  error: string | null;
  result?: string;
  duration_ms: number;
}

/** A run's journal that reports each step once it is stored, so that no two workers count the same one. */
export class ObservedJournal implements Journal {
  readonly steps: readonly Step[];
  readonly signal: AbortSignal;
  private readonly openCalls = new Map<string, Step<'tool_call'>>();
  private reported: number;

  /** `log` is the run's own. Call `close` when the run leaves this worker. */
  constructor(
    private readonly run: OwnedRun,
    private readonly log: Log,
    private readonly instruments: Instruments,
  ) {
    this.steps = run.steps;
    this.signal = run.signal;
    this.reported = run.steps.length;
    const { metrics } = instruments;
    const { fence, is_takeover, claimed_at, created_at } = run.claim;
    metrics.activeRuns.inc();
    if (is_takeover) metrics.takeovers.inc();
    if (fence === 1) metrics.waitSeconds.observe((claimed_at.getTime() - created_at.getTime()) / 1000);
  }

  record(...steps: NewStep[]): void {
    this.run.record(...steps);
  }

  commit(): Promise<void> {
    return this.reportOnce(this.run.commit());
  }

  async end(ending: Ending): Promise<boolean> {
    const hasEnded = await this.run.end(ending);
    await this.commit();
    return hasEnded;
  }

  unread(): Promise<string[]> {
    return this.run.unread();
  }

  park(): Promise<void> {
    return this.reportOnce(this.run.park());
  }

  stream(iteration: number, piece: Piece): void {
    this.run.stream(iteration, piece);
  }

  progress(callId: string, text: string): void {
    this.run.progress(callId, text);
  }

  confirmLease(): Promise<void> {
    return this.run.confirmLease();
  }

  /** A call that is still open was cut off, because the run was cancelled or taken over. */
  close(): void {
    this.reported = Infinity;
    this.instruments.metrics.activeRuns.dec();
    const now = Date.now();
    for (const { payload, occurred_at } of this.openCalls.values()) {
      this.reportCall(payload, { error: 'interrupted', duration_ms: now - Date.parse(occurred_at) }, now);
    }
  }

  private reportOnce(stored: Promise<void>): Promise<void> {
    const { length } = this.steps;
    if (length > this.reported) stored.then(() => this.reportUpTo(length), ignore);
    return stored;
  }

  private reportUpTo(count: number): void {
    try {
      while (this.reported < count) this.report(this.steps[this.reported++] as Step);
    } catch (error) {
      this.log.error('A step could not be reported', { error });
    }
  }

  private report(step: Step): void {
    if (step.step_type === 'tool_call') this.openCalls.set(step.payload.call_id, step);
    if (step.step_type === 'tool_result') this.reportCall(step.payload, step.payload, Date.parse(step.occurred_at));
    if (step.step_type === 'waiting') {
      this.openCalls.delete(step.payload.call_id);
      this.instruments.metrics.toolCalls.inc({ tool: this.labelOf(step.payload), outcome: 'waiting' });
    }
    if (step.step_type === 'llm_retry') {
      const { model, code, message } = step.payload;
      this.log.warn('A model attempt failed', { model, code, answer: message });
    }
    const status = endingStatus(step.step_type);
    if (!status) return;
    const error = step.step_type === 'run_failed' ? step.payload.code : undefined;
    this.instruments.endings.note(this.run.claim, status, { reply: replyOf(step), error });
  }

  /** A model can make up any name, and so can a page that brings its own tools. */
  private labelOf({ name, step }: CallPlace & { name: string }, error?: string | null): string {
    if (step !== undefined) return 'workflow_step';
    const { tools, agents = [], knowledge = [] } = this.run.claim.spec;
    const known = [...OWN_TOOLS, ...tools, ...agents.map(agentToolName), ...knowledge.map(searchToolName)];
    const isOfListedServer =
      isListedIn(tools, name) && error !== 'unknown_tool' && !this.run.claim.options.client_tools;
    return known.includes(name) || isOfListedServer ? name : 'unknown';
  }

  private reportCall(
    { call_id, name, step }: CallPlace & { call_id: string; name: string },
    { error, result, duration_ms }: CallOutcome,
    endedAt: number,
  ): void {
    const { metrics, tracing } = this.instruments;
    const tool = this.labelOf({ name, step }, error);
    const call = this.openCalls.get(call_id)?.payload;
    this.openCalls.delete(call_id);
    metrics.toolCalls.inc({ tool, outcome: error ?? 'ok' });
    const wasRefused = error !== null && duration_ms === 0;
    if (!wasRefused) metrics.toolSeconds.observe({ tool }, duration_ms / 1000);
    if (error && error !== 'pending') this.log.info('A tool call failed', { tool, call_id, code: error });
    const input = call && (unprivateArguments(call) ?? call.raw_arguments);
    tracing.addTo(
      this.run.claim,
      () => toolSpan(tool, call_id, { durationMs: duration_ms, error, input, output: result }),
      endedAt,
    );
  }
}

/** A commit that fails stops its run, which is where it is reported. */
function ignore(): void {}
