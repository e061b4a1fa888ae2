import { createHash, randomUUID } from 'node:crypto';
import { cleanText, estimateTokens, messageOf, parseJson, shorten } from '#core';
import { changedResult, closeOpenCalls, msSince, type Step, tokensForResult, type ToolResult } from '#runs';
import { ANOTHER_WAY, type Delivery, FILE_TOOLS, READ_FILE, SCRIPT_TOOL, type ScriptEnd } from '#tools';
import { resultStep } from '../calls/call-steps.js';
import { countedNames } from '../calls/counted-names.js';
import type { CallState, Run } from '../program.js';
import { CallsOfCode } from './calls-of-code.js';

const NEVER_ENDS: ScriptEnd = { as: 'threw', text: 'It waits for a promise that nothing will settle.' };

const hashOf = (text: string): Buffer => createHash('sha256').update(text).digest();

/** One call of `run_code`. Its script is given its calls' results in their stored order, so it takes one way wherever it runs. */
export class Script {
  private readonly calls: CallsOfCode;
  private readonly prefix: string;
  /** Unset until it has begun in some process. */
  private execution?: { id: string; made: number; delivered: number };
  private end?: ScriptEnd;

  constructor(
    private readonly run: Run,
    private readonly outer: CallState,
  ) {
    this.prefix = `${outer.id}_`;
    this.calls = new CallsOfCode(run.journal.steps, (id) => id.startsWith(this.prefix));
  }

  /** Once there are none, its own result has been recorded. */
  async owedCalls(): Promise<CallState[]> {
    const { calls } = this;
    for (calls.catchUp(); !this.end && (this.execution?.delivered ?? -1) < calls.results.length; calls.catchUp())
      await this.advance();
    const owed = calls.owed.filter(({ recorded }) => recorded ?? this.end?.as !== 'broken');
    if (!owed.length) await this.conclude(this.end ?? NEVER_ENDS);
    return owed;
  }

  private async advance(): Promise<void> {
    const { brief, journal } = this.run;
    const { payload, occurred_at } = this.outer.recorded!;
    const seed = hashOf(`${brief.context.runId} ${this.outer.id}`).readUInt32BE();
    const start = this.execution
      ? undefined
      : { code: String(payload.arguments?.code), seed, now: Date.parse(occurred_at) };
    const execution = (this.execution ??= { id: randomUUID(), made: 0, delivered: 0 });
    // So that its call shows while it computes.
    if (start) void journal.commit();
    const deliveries: Delivery[] = [];
    for (const step of this.calls.results.slice(execution.delivered)) deliveries.push(await this.deliveryOf(step));
    const progress = await brief.advanceScript(this, {
      id: execution.id,
      start,
      delivered: execution.delivered,
      deliveries,
    });
    if (progress === 'lost') return void (this.execution = undefined);
    execution.delivered += deliveries.length;
    this.end = progress.end;
    for (const { name, arguments: args } of progress.calls) {
      if (!this.ask(execution.made++, name, args)) this.end = { as: 'broken', text: ANOTHER_WAY };
    }
    if (
      start &&
      this.end?.as !== 'broken' &&
      [...this.calls.stored().keys()].some((id) => this.indexOf(id) >= execution.made)
    )
      this.end = { as: 'broken', text: ANOTHER_WAY };
  }

  /** False if an earlier execution made another call in this place. */
  private ask(index: number, name: string, args: string): boolean {
    const fingerprint = hashOf(`${name} ${args}`).toString('base64url', 0, 12);
    const tool = [...FILE_TOOLS, ...this.run.brief.tools].find((each) => each.name === name && !each.isScript);
    const asked = {
      id: this.prefix + (index + 1),
      name: cleanText(name),
      arguments: args,
      parent_call_id: this.outer.id,
      tool,
      fingerprint,
    };
    const call = this.calls.add(asked);
    const isSame =
      (call.recorded?.detail?.fingerprint ?? fingerprint) === fingerprint &&
      (call.asked?.payload.name ?? name) === name;
    // Its stored call is then closed, and never started as this one.
    if (!isSame) call.tool = undefined;
    return isSame;
  }

  private async deliveryOf({
    payload: { call_id, name, result, error },
    occurred_at,
  }: Step<'tool_result'>): Promise<Delivery> {
    const place = { index: this.indexOf(call_id), now: Date.parse(occurred_at) };
    if (error) return { ...place, text: result, code: error };
    if (name !== READ_FILE) return { ...place, text: result, isJson: parseJson(result) !== undefined };
    const { toolFiles, policy } = this.run.brief;
    const { id } = this.calls.get(call_id)?.recorded?.payload.arguments ?? {};
    return toolFiles.text(String(id)).then(
      async (text) => ({ ...place, text: await policy.redact(text) }),
      (failure: unknown) => ({ ...place, text: messageOf(failure), code: 'failed' }),
    );
  }

  private async conclude(end: ScriptEnd): Promise<void> {
    const { brief, journal, hooks } = this.run;
    const recorded = this.outer.recorded!;
    journal.record(
      ...closeOpenCalls(journal.steps, 'outcome_unknown').filter(
        ({ payload }) => payload.parent_call_id === this.outer.id,
      ),
    );
    this.calls.catchUp();
    const acted = this.calls.results.flatMap(({ payload }) => (payload.outcome === 'none' ? [] : payload.name));
    const opening = end.as === 'returned' ? '' : `The script failed. ${describeActs(acted)}`;
    const result = await this.withLog(opening, end);
    const ending: ToolResult =
      end.as === 'returned'
        ? { error: null, outcome: 'done', result }
        : { error: 'failed', outcome: acted.length ? 'done' : 'none', result };
    const changed = await hooks.result(SCRIPT_TOOL, recorded.payload.arguments ?? {}, ending);
    const step = resultStep(
      this.outer,
      SCRIPT_TOOL,
      brief.policy.asStored({ ...ending, result: changed ?? ending.result }),
      msSince(recorded),
    );
    journal.record(...(changed === undefined ? [] : [changedResult(step.payload)]), step);
  }

  /** The log gets only the room that is left, since a model that misses the ending would run the script again. */
  private async withLog(opening: string, { logged = '', text }: ScriptEnd): Promise<string> {
    const { policy, contextTokens } = this.run.brief;
    const [log, ending] = [await policy.redact(logged), await policy.redact(text)];
    const room = tokensForResult(contextTokens) - estimateTokens(`${opening}\n${ending}`);
    return opening + (log && `${shorten(log.replace(/\n$/, ''), room)}\n`) + ending;
  }

  private indexOf(callId: string): number {
    return Number(callId.slice(this.prefix.length)) - 1;
  }
}

/** A model that mends its script would otherwise make them all again. */
function describeActs(names: string[]): string {
  return names.length ? `These calls were made, and are not undone: ${countedNames(names)}.\n` : '';
}
