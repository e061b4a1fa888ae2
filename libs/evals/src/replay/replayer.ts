import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { journalInMemory } from '#agent';
import { type AgentDefinition, Config } from '#config';
import { messageOf } from '#core';
import { asTurns, type RunFacts, Runner } from '#engine';
import { type Arguments, type ToolResult, fingerprintOf, type PastCall, withOptions } from '#runs';
import type { Case } from './case.js';
import { conductOf, describeCall, differencesOf } from './conduct.js';

/** A call with one of these was stopped by a check, so there is no result of its tool. */
const REFUSALS = ['unknown_tool', 'invalid_arguments', 'assumed', 'ungrounded', 'untrusted_source'];

export interface ReplayResult {
  run_id: string;
  message: string;
  changed: boolean;
  differences: string[];
  before: string | null;
  after: string | null;
  /** Why the case could not be replayed, as when no model answered. It is then neither changed nor unchanged. */
  error?: string;
}

class UnrecordedCall extends Error {}

/** Puts a case to an agent: the real loop and its checks, on a journal in memory, with no tool running. */
@Injectable()
export class Replayer {
  constructor(
    private readonly runner: Runner,
    private readonly config: Config,
  ) {}

  async replay(definition: AgentDefinition, past: Case): Promise<ReplayResult> {
    const { run_id, message, recorded } = past;
    const result = { run_id, message, before: recorded.reply, after: null };
    const journal = journalInMemory(AbortSignal.timeout(this.config.env.RUN_TIMEOUT * 1000));
    try {
      await this.runner.run(this.factsOf(definition, past), journal, journal.signal);
    } catch (error) {
      if (error instanceof UnrecordedCall) return { ...result, changed: true, differences: [error.message] };
      return { ...result, changed: false, differences: [], error: messageOf(error) };
    }
    const now = conductOf(run_id, [...journal.steps]);
    const differences = differencesOf(recorded, now);
    return { ...result, changed: differences.length > 0, differences, after: now.reply };
  }

  private factsOf(definition: AgentDefinition, past: Case): RunFacts {
    const { run_id: id, options, user, memories, brought } = past;
    const history = options.history ? asTurns(id, options.history) : past.history;
    const attachments = [...history, options].flatMap((message) => message.attachments ?? []);
    const turnBefore = (past.history[0]?.turn ?? 1) - 1;
    return {
      run: {
        id,
        user_id: 'replay',
        // Of its own, so that no case uses another's index of sources.
        session_id: randomUUID(),
        turn: (past.history.at(-1)?.turn ?? 0) + 1,
        user_message: past.message,
        is_answer: past.is_answer,
        agent: definition.name,
        trigger: options.outcome ? 'result' : 'message',
        options,
        depth: 0,
        parent_run_id: null,
        root_session_id: null,
      },
      spec: withOptions(definition, options, this.config.env.MAX_ITERATIONS),
      session: { summary: null, cut_turn: turnBefore, cleared_turn: turnBefore, replacing_turn: 0 },
      beganAt: new Date(past.began_at),
      user,
      recall: () => Promise.resolve({ memories, earlierMemories: past.earlier_memories ?? [] }),
      history,
      cut: () => Promise.resolve(null),
      brought,
      replacedCalls: past.replaced_calls,
      files: new Map(attachments.map((file) => [file, past.files[file.id] ?? { kind: 'deleted' }])),
      readTurns: (first, last) => Promise.resolve(past.history.filter(({ turn }) => turn >= first && turn <= last)),
      readBackgroundState: () => Promise.resolve({ pending: new Map<string, string>(), resultsInARow: 0 }),
      // A call that was refused for another run's has that refusal as its recorded result.
      readDoubtfulRuns: () => Promise.resolve([]),
      hasEarlyResult: () => Promise.resolve(false),
      standIn: recordedResults(past.recorded.calls),
    };
  }
}

/** Each recorded result serves one identical call, in order. */
function recordedResults(calls: PastCall[]): (name: string, args: Arguments) => ToolResult {
  const unused = calls.filter(({ error }) => !REFUSALS.includes(error ?? ''));
  return (name, args) => {
    const fingerprint = fingerprintOf(name, args);
    const index = unused.findIndex((call) => fingerprintOf(call.name, call.arguments) === fingerprint);
    if (index < 0)
      throw new UnrecordedCall(`Now calls ${describeCall({ name, arguments: args })}, which has no recorded result`);
    const [{ error, result, outcome, sent, sourced, citations }] = unused.splice(index, 1) as [PastCall];
    return { error, result, outcome, sent, sourced, citations };
  };
}
