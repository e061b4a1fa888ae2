import { readFile } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { invalidField, Refusal } from '#errors';
import { DocumentReader, fileTooLarge, isImage, MARKDOWN, MB, mediaTypeOf } from '#files';
import { cleanText, isObject } from '#text';
import { Documents, type NewDocument, versionOf } from './documents.js';
import { filesIn, type FolderEntry } from './folder-files.js';
import { type Page, splitFrontMatter } from './front-matter.js';
import { isDocumentUrl, MAX_ID_LENGTH, MAX_TITLE_LENGTH } from './limits.js';

export type SyncReport = Record<'added' | 'changed' | 'unchanged' | 'deleted' | 'skipped', number>;

const DOCUMENTS_PER_READ = 1000;

@Injectable()
export class FolderSync {
  constructor(
    private readonly documents: Documents,
    private readonly reader: DocumentReader,
    private readonly config: Config,
  ) {}

  /** Deletions come last, so a sync that fails deletes nothing. */
  async sync(base: string, folder: string, onSkip: (id: string, reason: string) => void): Promise<SyncReport> {
    const report = { added: 0, changed: 0, unchanged: 0, deleted: 0, skipped: 0 };
    const unseen = await this.versionsIn(base);
    for await (const entry of filesIn(folder)) {
      try {
        report[await this.syncFile(base, entry, unseen.get(entry.id))] += 1;
        unseen.delete(entry.id);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const isEmptied = isObject(error.details) && error.details.cause === 'empty';
        const isKept = !isEmptied && spare(entry, unseen);
        onSkip(entry.id, isKept ? `${error.message} Its earlier version stays.` : error.message);
        report.skipped += 1;
      }
    }
    for (const id of unseen.keys()) await this.documents.delete(base, id);
    return { ...report, deleted: unseen.size };
  }

  private async syncFile(base: string, entry: FolderEntry, storedVersion?: string): Promise<keyof SyncReport> {
    const { MAX_FILE_MB } = this.config.env;
    if ('skipped' in entry) throw invalidField('file', entry.skipped);
    if (entry.id.length > MAX_ID_LENGTH) throw invalidField('id', `Its path has over ${MAX_ID_LENGTH} characters.`);
    if (entry.size > MAX_FILE_MB * MB) throw fileTooLarge(MAX_FILE_MB);
    const bytes = await readFile(entry.path).catch((error: NodeJS.ErrnoException) => {
      throw invalidField('file', `It can't be read (${error.code}).`);
    });
    const version = versionOf(bytes);
    if (version === storedVersion) return 'unchanged';
    await this.documents.put(base, entry.id, await this.read(base, basename(entry.id), bytes), version);
    return storedVersion ? 'changed' : 'added';
  }

  private async read(base: string, name: string, bytes: Buffer): Promise<NewDocument> {
    const mediaType = mediaTypeOf(bytes, name);
    if (isImage(mediaType)) throw invalidField('file', 'It is an image.');
    const whole = await this.reader.read(base, { name, mediaType, bytes });
    const { fields, body }: Page = mediaType === MARKDOWN ? splitFrontMatter(whole) : { fields: {}, body: whole };
    if (!body.trim()) throw new Refusal('invalid', 'unreadable_file', 'It has only front matter.', { cause: 'empty' });
    const named = typeof fields.title === 'string' && fields.title.trim();
    const title = named || /^# +(.+)/m.exec(body.slice(0, 1000))?.[1] || basename(name, extname(name));
    const url = isDocumentUrl(fields.url) ? cleanText(fields.url) : null;
    return { title: cleanText(title.slice(0, MAX_TITLE_LENGTH)), url, text: body };
  }

  private async versionsIn(base: string): Promise<Map<string, string>> {
    const versions = new Map<string, string>();
    let cursor: number | undefined;
    do {
      const { items, next } = await this.documents.list(base, { limit: DOCUMENTS_PER_READ, cursor });
      for (const { id, version } of items) versions.set(id, version);
      cursor = next;
    } while (cursor !== undefined);
    return versions;
  }
}

/** Keeps what a skipped entry stands for from being deleted, and says whether there is any. */
function spare(entry: FolderEntry, unseen: Map<string, string>): boolean {
  const countBefore = unseen.size;
  unseen.delete(entry.id);
  // It may have led to a folder, as on a drive that is not mounted.
  if ('skipped' in entry && entry.isBrokenLink) {
    for (const id of unseen.keys()) if (id.startsWith(`${entry.id}/`)) unseen.delete(id);
  }
  return unseen.size < countBefore;
}
