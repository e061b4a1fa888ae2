import { Injectable } from '@nestjs/common';
import { allAtOnce, type SlicedWork, Slices } from '#fairness';
import type { ToolSpec } from '#llm';
import type { Arguments, Receipt } from '#runs';
import type { Brief, Journal } from '../ports.js';
import { valuesInArguments } from './argument-values.js';
import { EarlierTurns } from './earlier-turns.js';
import { receiptsFor } from './receipts.js';
import { SessionSources } from './session-sources.js';
import { type Mention, SourceIndex } from './source-index.js';

/** Traces the values of one run's calls. Nothing is read or indexed until a call holds one. */
export interface RunProvenance {
  trace(args: Arguments, tool: ToolSpec | undefined): Promise<Receipt[]>;
}

@Injectable()
export class Provenance {
  private readonly schemas = new WeakMap<ToolSpec, SourceIndex>();
  private readonly earlierTurns = new EarlierTurns();

  follow(brief: Brief, { steps, signal }: Pick<Journal, 'steps' | 'signal'>): RunProvenance {
    const slices = new Slices(brief.run.user_id, signal);
    const own = new SessionSources();
    let stepsRead = 0;
    /** In the order in which they are cited. */
    let indexes: SourceIndex[] | undefined;

    const openIndexes = async (): Promise<SourceIndex[]> => {
      const earlier = await this.earlierTurns.sourcesFor(brief, slices);
      await slices.run(own.messages.add(brief.run.user_message, { kind: 'user' }));
      const standing = await slices.run(standingSources(brief));
      return [own.messages, earlier.messages, own.results, earlier.results, standing];
    };
    return {
      trace: async (args, tool) => {
        const fields = await slices.run(valuesInArguments(args));
        if (!fields.length) return [];
        indexes ??= await openIndexes();
        // Only what the model had seen when it replied, however long the call then waited for approval.
        const reply = steps.findLastIndex(({ step_type }) => step_type === 'llm_call');
        await slices.run(own.readResults(brief.run.id, steps.slice(stepsRead, reply)));
        stepsRead = reply;
        const searched = tool ? [...indexes, this.schemaOf(tool)] : indexes;
        return receiptsFor(fields, (key) => firstMention(searched, key));
      },
    };
  }

  private schemaOf(tool: ToolSpec): SourceIndex {
    let index = this.schemas.get(tool);
    if (!index) {
      index = new SourceIndex();
      allAtOnce(index.add(JSON.stringify([tool.description, tool.parameters]), { kind: 'schema' }));
      this.schemas.set(tool, index);
    }
    return index;
  }
}

function firstMention(indexes: SourceIndex[], key: string): Mention | undefined {
  return indexes.reduce<Mention | undefined>((found, index) => found ?? index.find(key), undefined);
}

function* standingSources({ spec, user, beganAt, memories }: Brief): SlicedWork<SourceIndex> {
  const index = new SourceIndex();
  for (const text of [
    beganAt.toISOString().slice(0, 10),
    user.name,
    spec.prompt,
    JSON.stringify(user.endUser?.attributes),
  ])
    yield* index.add(text ?? '', { kind: 'system' });
  for (const { id, content } of memories) yield* index.add(content, { kind: 'memory', memory_id: id });
  return index;
}
