import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { ToolSpec } from '#llm';
import type { Arguments, Receipt, Step } from '#runs';
import type { Brief } from '../ports.js';
import { valuesInArguments } from './argument-values.js';
import { receiptsFor } from './receipts.js';
import { SessionSources } from './session-sources.js';
import { type Mention, SourceIndex } from './source-index.js';

const TURNS_PER_READ = 20;
const KEPT_BYTES = 64_000_000;
const KEPT_SESSIONS = 1000;
const KEPT_MS = 15 * 60 * 1000;

/** Traces the values of one run's calls. Nothing is read or indexed until a call holds one. */
export interface RunProvenance {
  trace(args: Arguments, tool: ToolSpec | undefined): Promise<Receipt[]>;
  /** Keeps the index for the session's next run. Only for a run whose ending is stored. */
  keep(): void;
}

@Injectable()
export class Provenance {
  private readonly schemas = new WeakMap<ToolSpec, SourceIndex>();
  private readonly sessions = new LRUCache<string, SessionSources>({
    max: KEPT_SESSIONS,
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ index }) => index.bytes,
    ttl: KEPT_MS,
  });

  follow(brief: Brief, steps: readonly Step[]): RunProvenance {
    // Deleting a session's messages deletes its sources.
    const key = `${brief.run.session_id} ${brief.session.cleared_turn}`;
    let session: SessionSources | undefined;
    let standing: SourceIndex | undefined;
    const findStanding = (value: string): Mention | undefined => (standing ??= standingSources(brief)).find(value);
    return {
      trace: async (args, tool) => {
        const fields = valuesInArguments(args);
        if (!fields.length) return [];
        session ??= await this.open(key, brief);
        // Only what the model had seen when it replied, however long the call then waited for approval.
        const reply = steps.findLastIndex(({ step_type }) => step_type === 'llm_call');
        session.read(brief.run, steps, reply);
        const { index } = session;
        const find = (value: string): Mention | undefined =>
          index.find(value) ?? findStanding(value) ?? (tool && this.schemaOf(tool).find(value));
        const receipts = receiptsFor(fields, find);
        for (const { source } of receipts)
          if (source?.kind === 'user' && source.run_id === brief.run.id) delete source.run_id;
        return receipts;
      },
      keep: () => {
        session?.read(brief.run, steps, steps.length);
        if (session) this.sessions.set(key, session);
      },
    };
  }

  /** The index of all earlier turns. It leaves the cache, since this run may yet lose steps that it adds. */
  private async open(key: string, { run, session, readTurns }: Brief): Promise<SessionSources> {
    const kept = this.sessions.get(key);
    this.sessions.delete(key);
    const sources = kept && kept.turn < run.turn ? kept : new SessionSources(session.cleared_turn);
    for (let first = sources.turn + 1; first < run.turn; first += TURNS_PER_READ) {
      for (const turn of await readTurns(first, Math.min(first + TURNS_PER_READ, run.turn) - 1))
        sources.read(turn, turn.steps, turn.steps.length);
    }
    return sources;
  }

  private schemaOf(tool: ToolSpec): SourceIndex {
    const index =
      this.schemas.get(tool) ??
      new SourceIndex().add(JSON.stringify([tool.description, tool.parameters]), { kind: 'schema' });
    this.schemas.set(tool, index);
    return index;
  }
}

function standingSources({ session: { system_prompt, username }, beganAt, memories }: Brief): SourceIndex {
  const index = new SourceIndex();
  for (const text of [beganAt.toISOString().slice(0, 10), username, system_prompt])
    index.add(text ?? '', { kind: 'system' });
  for (const { id, content } of memories) index.add(content, { kind: 'memory', memory_id: id });
  return index;
}
