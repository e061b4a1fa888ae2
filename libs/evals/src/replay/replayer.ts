import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Journal, journalInMemory } from '#agent';
import { type AgentDefinition, Config } from '#config';
import { messageOf } from '#core';
import { asTurns, Opening, type RunFacts, Runner, type Unopened } from '#engine';
import {
  admittedOptions,
  type Arguments,
  copyOfResult,
  type ToolResult,
  fingerprintOf,
  type PastCall,
  specOfRun,
} from '#runs';
import { factsInMemory } from '../facts-in-memory.js';
import { FilesInMemory } from '../files-in-memory.js';
import type { Case } from './case.js';
import { conductOf, describeCall, differencesOf } from './conduct.js';

/** A call with one of these was stopped by a check, so there is no result of its tool. */
const REFUSALS = ['unknown_tool', 'invalid_arguments', 'assumed', 'ungrounded', 'untrusted_source', 'refused'];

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
    private readonly opening: Opening,
    private readonly runner: Runner,
    private readonly config: Config,
  ) {}

  async replay(definition: AgentDefinition, past: Case): Promise<ReplayResult> {
    const { run_id, message, recorded } = past;
    const result = { run_id, message, before: recorded.reply, after: null };
    const journal = journalInMemory(AbortSignal.timeout(this.config.env.RUN_TIMEOUT * 1000));
    try {
      await this.run(definition, past, journal);
    } catch (error) {
      if (error instanceof UnrecordedCall) return { ...result, changed: true, differences: [error.message] };
      return { ...result, changed: false, differences: [], error: messageOf(error) };
    }
    const now = conductOf(run_id, [...journal.steps]);
    const differences = differencesOf(recorded, now);
    return { ...result, changed: differences.length > 0, differences, after: now.reply };
  }

  private async run(agent: AgentDefinition, past: Case, journal: Journal): Promise<void> {
    const run = runOf(agent, past);
    // A case that was saved before there was anything private has none.
    const user = {
      ...past.user,
      endUser: past.user.endUser && { ...past.user.endUser, private: past.user.endUser.private ?? {} },
    };
    if (!(await this.opening.open({ run, spec: agent, user, admit: () => Promise.resolve() }, journal))) return;
    const options = admittedOptions(past.options, journal.steps);
    const history = options.history ? asTurns(run.id, options.history) : past.history;
    const attachments = [...history, options].flatMap((message) => message.attachments ?? []);
    const facts: RunFacts = {
      // It knows of no call in doubt: one that was refused for another run's has that refusal as its recorded result.
      ...factsInMemory(past.history),
      run: { ...run, options },
      spec: specOfRun(agent, options, journal.steps, this.config.env.MAX_ITERATIONS),
      beganAt: new Date(past.began_at),
      user,
      recall: () => Promise.resolve({ memories: past.memories, earlierMemories: past.earlier_memories ?? [] }),
      history,
      brought: past.brought,
      replacedCalls: past.replaced_calls,
      files: new Map(attachments.map((file) => [file, past.files[file.id] ?? { kind: 'deleted' }])),
      toolFiles: new FilesInMemory(this.config.env.MAX_FILE_MB),
      standIn: recordedResults(past.recorded.calls),
    };
    await this.runner.run(facts, journal, journal.signal);
  }
}

function runOf({ name, functions }: AgentDefinition, past: Case): RunFacts['run'] & Unopened['run'] {
  const { run_id: id, options } = past;
  return {
    id,
    user_id: 'replay',
    // Of its own, so that no case uses another's index of sources.
    session_id: randomUUID(),
    turn: (past.history.at(-1)?.turn ?? 0) + 1,
    user_message: past.message,
    is_answer: past.is_answer,
    is_held_back: !options.outcome && Boolean(functions?.includes('message')),
    agent: name,
    trigger: options.outcome ? 'result' : 'message',
    options,
    depth: 0,
    parent_run_id: null,
    root_session_id: null,
    root_agent: null,
  };
}

/** Each recorded result serves one identical call, in order. */
function recordedResults(calls: PastCall[]): (name: string, args: Arguments) => ToolResult {
  const unused = calls.filter(({ error }) => !REFUSALS.includes(error ?? ''));
  return (name, args) => {
    const fingerprint = fingerprintOf(name, args);
    const index = unused.findIndex((call) => fingerprintOf(call.name, call.arguments) === fingerprint);
    if (index < 0)
      throw new UnrecordedCall(`Now calls ${describeCall({ name, arguments: args })}, which has no recorded result`);
    return copyOfResult(unused.splice(index, 1)[0] as PastCall);
  };
}
