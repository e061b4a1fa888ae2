import { Injectable } from '@nestjs/common';
import { Config, type ModelChoice } from '#config';
import { AttachedContents } from '#files';
import type { SourceText, SourceTurn } from '#provenance';
import { type RunOptions, SessionReader, type Turn } from '#runs';

interface Reader {
  user_id: string;
  /** It decides how much of a document the model is given. */
  spec: ModelChoice;
}

/** Reads turns as provenance needs them: with the files of their messages. */
@Injectable()
export class SourceTurns {
  constructor(
    private readonly reader: SessionReader,
    private readonly attached: AttachedContents,
    private readonly config: Config,
  ) {}

  async read(run: Reader & { session_id: string }, first: number, last: number): Promise<SourceTurn[]> {
    const turns: SourceTurn[] = [];
    for (const turn of await this.reader.turns(run.session_id, first, last, 'llm_call')) {
      turns.push({ ...turn, brought: await this.textsOf(run, [turn]) });
    }
    return turns;
  }

  /** Those of a run's message, and of the history that came with it. */
  filesOf(run: Reader & { options: RunOptions }): Promise<SourceText[]> {
    return this.textsOf(run, [...(run.options.history ?? []), run.options]);
  }

  /** Each file's name, and as much of a document as the model is given. */
  private async textsOf({ user_id, spec }: Reader, messages: Pick<Turn, 'attachments'>[]): Promise<SourceText[]> {
    const attachments = messages.map((message) => message.attachments ?? []);
    const { contextTokens } = this.config.settingsOf(spec);
    const contents = await this.attached.load(user_id, attachments, { contextTokens, withImages: false });
    return [...contents].flatMap(([{ id, name }, content]) => {
      const texts = content.kind === 'document' ? [name, ...content.leftOut, content.text] : [name];
      return texts.map((text): SourceText => ({ text, source: { kind: 'file', file_id: id } }));
    });
  }
}
