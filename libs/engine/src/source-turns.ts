import { Injectable } from '@nestjs/common';
import { AttachedContents } from '#files';
import type { SourceText, SourceTurn } from '#provenance';
import { type RunOptions, SessionReader, type Turn } from '#runs';

/** Reads turns as provenance needs them: with the files of their messages. */
@Injectable()
export class SourceTurns {
  constructor(
    private readonly reader: SessionReader,
    private readonly attached: AttachedContents,
  ) {}

  async read(run: { user_id: string; session_id: string }, first: number, last: number): Promise<SourceTurn[]> {
    const turns: SourceTurn[] = [];
    for (const turn of await this.reader.turns(run.session_id, first, last, 'llm_call')) {
      turns.push({ ...turn, brought: await this.textsOf(run.user_id, [turn]) });
    }
    return turns;
  }

  /** Those of a run's message, and of the history that came with it. */
  filesOf({ user_id, options }: { user_id: string; options: RunOptions }): Promise<SourceText[]> {
    return this.textsOf(user_id, [...(options.history ?? []), options]);
  }

  /** Each file's name, and as much of a document as the model is given. */
  private async textsOf(userId: string, messages: Pick<Turn, 'attachments'>[]): Promise<SourceText[]> {
    const attachments = messages.map((message) => message.attachments ?? []);
    const contents = await this.attached.load(userId, attachments, { withImages: false });
    return [...contents].map(([{ id, name }, content]) => ({
      text: content.kind === 'document' ? `${name}\n${content.text}` : name,
      source: { kind: 'file', file_id: id },
    }));
  }
}
