import { readFile } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { invalidField, Refusal, StartError } from '#errors';
import { DocumentReader, fileTooLarge, isImage, MARKDOWN, MB, mediaTypeOf } from '#files';
import { cleanText, isObject } from '#text';
import { Documents, type NewDocument, versionOf } from './documents.js';
import { filesIn, type FolderEntry } from './folder-files.js';
import { type Page, splitFrontMatter } from './front-matter.js';
import { isDocumentUrl, MAX_ID_LENGTH, MAX_TITLE_LENGTH } from './limits.js';

export type SyncReport = Record<'added' | 'changed' | 'unchanged' | 'deleted' | 'skipped', number>;

export interface SyncOptions {
  /** Whether it may delete every document that earlier syncs left. */
  force?: boolean;
  onSkip(id: string, reason: string, isDamaged: boolean): void;
  onDelete(id: string): void;
}

@Injectable()
export class FolderSync {
  constructor(
    private readonly documents: Documents,
    private readonly reader: DocumentReader,
    private readonly config: Config,
  ) {}

  /** Deletions come last, so a sync that fails deletes nothing. It deletes only what a sync has put or found. */
  async sync(base: string, folder: string, options: SyncOptions): Promise<SyncReport> {
    const stored = await this.documents.versions(base);
    const versions = new Map(stored.map(({ id, version }) => [id, version]));
    const synced = stored.flatMap(({ id, is_synced }) => (is_synced ? id : []));
    const entries: FolderEntry[] = [];
    for await (const entry of filesIn(folder)) entries.push(entry);
    const unseen = new Set(synced);
    const refuseIfAllGo = (): void => {
      if (options.force || !synced.length || unseen.size < synced.length) return;
      const problem = `This would delete all ${synced.length} documents that were synced to ${base}.`;
      throw new StartError(`${problem} Check the folder, or add --force.`);
    };
    for (const entry of entries) spare(entry, unseen);
    // Before anything is added too, since it may be the wrong folder.
    refuseIfAllGo();

    const report = { added: 0, changed: 0, unchanged: 0, deleted: 0, skipped: 0 };
    const found: string[] = [];
    for (const entry of entries) {
      try {
        report[await this.syncFile(base, entry, versions.get(entry.id))] += 1;
        found.push(entry.id);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const cause = isObject(error.details) ? error.details.cause : undefined;
        if (cause === 'empty' && synced.includes(entry.id)) unseen.add(entry.id);
        const isKept = !unseen.has(entry.id) && (versions.has(entry.id) || synced.some((id) => isBehind(entry, id)));
        options.onSkip(
          entry.id,
          isKept ? `${error.message} Its earlier version stays.` : error.message,
          cause === 'damaged',
        );
        report.skipped += 1;
      }
    }
    await this.documents.markSynced(base, found);
    refuseIfAllGo();
    for (const id of unseen) {
      await this.documents.delete(base, id);
      options.onDelete(id);
    }
    return { ...report, deleted: unseen.size };
  }

  private async syncFile(base: string, entry: FolderEntry, storedVersion?: string): Promise<keyof SyncReport> {
    const { MAX_FILE_MB } = this.config.env;
    if ('skipped' in entry) throw invalidField('file', entry.skipped);
    if (entry.id.length > MAX_ID_LENGTH) throw invalidField('id', `Its path has over ${MAX_ID_LENGTH} characters.`);
    if (entry.size > MAX_FILE_MB * MB) throw fileTooLarge(MAX_FILE_MB);
    const bytes = await readFile(entry.path).catch((error: NodeJS.ErrnoException) => {
      throw new Refusal('invalid', 'unreadable_file', `It can't be read (${error.code}).`, { cause: 'damaged' });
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
}

/** Keeps what an entry stands for from being deleted. */
function spare(entry: FolderEntry, unseen: Set<string>): void {
  unseen.delete(entry.id);
  if ('skipped' in entry) for (const id of unseen) if (isBehind(entry, id)) unseen.delete(id);
}

/** A broken link may have led to a folder, as on a drive that is not mounted. */
function isBehind(entry: FolderEntry, id: string): boolean {
  return 'skipped' in entry && entry.isBrokenLink === true && id.startsWith(`${entry.id}/`);
}
