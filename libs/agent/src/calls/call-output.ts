import { cleanText } from '#core';
import type { Attachment } from '#runs';
import type { ToolContext } from '#tools';
import type { Run } from '../program.js';

const MOST_REPORTS = 1000;
const LONGEST_REPORT = 1000;

/** What a running tool gives its user beside its result: word of its progress, and files. */
export class CallOutput {
  readonly context: Pick<ToolContext, 'progress' | 'files'>;
  private readonly made: Attachment[] = [];
  private reported: Promise<void> = Promise.resolve();
  private reportsLeft = MOST_REPORTS;

  constructor(
    private readonly run: Run,
    private readonly callId: string,
  ) {
    const files = run.brief.toolFiles;
    const create: typeof files.create = async (name, content) => {
      const file = await files.create(name, content);
      this.made.push({ id: file.id, name: file.name, media_type: file.mediaType });
      return file;
    };
    this.context = { progress: (text) => this.report(String(text)), files: { ...files, create } };
  }

  /** Gives the files so far. Progress that comes later is dropped. */
  async close(): Promise<Attachment[] | undefined> {
    this.reportsLeft = 0;
    await this.reported;
    return this.made.length ? [...this.made] : undefined;
  }

  /** In order, though redacting may take time. A text that can't be redacted is not shown. */
  private report(text: string): void {
    if (this.reportsLeft-- <= 0) return;
    const { brief, journal } = this.run;
    this.reported = this.reported
      .then(() => brief.policy.redact(text))
      .then((shown) => journal.progress(this.callId, cleanText(shown.slice(0, LONGEST_REPORT))))
      .catch(() => undefined);
  }
}
