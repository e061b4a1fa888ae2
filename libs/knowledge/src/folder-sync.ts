import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { invalidField, isObject, Refusal, StartError } from '#core';
import { DocumentReader, fileTooLarge, isImage, MB, mediaTypeOf } from '#files';
import type { BaseKey } from './bases.js';
import { Documents, type NewDocument, versionOf } from './documents.js';
import { filesIn, type FolderEntry } from './folder-files.js';
import { MAX_ID_LENGTH } from './limits.js';
import { ownLabelOf } from './own-label.js';

export type SyncReport = Record<'added' | 'changed' | 'unchanged' | 'deleted' | 'skipped', number>;

export interface SyncOptions {
  /** Whether it may delete every document that earlier syncs left. */
  force?: boolean;
  onSkip(id: string, reason: string, isDamaged: boolean): void;
  onLeftOut(id: string, parts: string[]): void;
  onDelete(id: string): void;
}

/** Any text can be read, but a site's folder also holds its code and its settings, which are not for customers. */
const DOCUMENT = /\.(?:pdf|docx|xlsx|pptx|eml|x?html?|mdx?|markdown|[ct]sv|txt|rst|adoc)$/i;
const DAMAGED = ['damaged', 'encoding'];

@Injectable()
export class FolderSync {
  constructor(
    private readonly documents: Documents,
    private readonly reader: DocumentReader,
    private readonly config: Config,
  ) {}

  /** Deletions come last, so a sync that fails deletes nothing. It deletes only what a sync has put or found. */
  async sync(base: BaseKey, folder: string, options: SyncOptions): Promise<SyncReport> {
    const stored = await this.documents.versions(base);
    const versions = new Map(stored.map(({ id, version }) => [id, version]));
    const synced = stored.flatMap(({ id, is_synced }) => (is_synced ? id : []));
    const entries: FolderEntry[] = [];
    for await (const entry of filesIn(folder)) entries.push(entry);
    const unseen = new Set(synced);
    const refuseIfAllGo = (): void => {
      if (options.force || !synced.length || unseen.size < synced.length) return;
      const problem = `This would delete all ${synced.length} documents that were synced to ${base.name}.`;
      throw new StartError(`${problem} Check the folder, or add --force.`);
    };
    for (const entry of entries) spare(entry, unseen);
    // Before anything is added too, since it may be the wrong folder.
    refuseIfAllGo();

    const report = { added: 0, changed: 0, unchanged: 0, deleted: 0, skipped: 0 };
    const found: string[] = [];
    for (const entry of entries) {
      try {
        report[await this.syncFile(base, entry, versions.get(entry.id), options)] += 1;
        found.push(entry.id);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const cause = isObject(error.details) ? error.details.cause : undefined;
        if (cause === 'empty' && synced.includes(entry.id)) unseen.add(entry.id);
        const isKept = !unseen.has(entry.id) && (versions.has(entry.id) || synced.some((id) => isBehind(entry, id)));
        options.onSkip(
          entry.id,
          isKept ? `${error.message} Its earlier version stays.` : error.message,
          DAMAGED.includes(cause as string),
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

  private async syncFile(
    base: BaseKey,
    entry: FolderEntry,
    storedVersion: string | undefined,
    options: SyncOptions,
  ): Promise<keyof SyncReport> {
    const { MAX_FILE_MB } = this.config.env;
    if ('skipped' in entry) throw invalidField('file', entry.skipped);
    if (entry.id.length > MAX_ID_LENGTH) throw invalidField('id', `Its path has over ${MAX_ID_LENGTH} characters.`);
    if (entry.size > MAX_FILE_MB * MB) throw fileTooLarge(MAX_FILE_MB);
    const bytes = await readFile(entry.path).catch((error: NodeJS.ErrnoException) => {
      throw new Refusal('invalid', 'unreadable_file', `It can't be read (${error.code}).`, { cause: 'damaged' });
    });
    const version = versionOf(bytes);
    if (version === storedVersion) return 'unchanged';
    const { leftOut, ...document } = await this.read(base.name, basename(entry.id), bytes);
    await this.documents.put(base, entry.id, document, version);
    if (leftOut.length) options.onLeftOut(entry.id, leftOut);
    return storedVersion ? 'changed' : 'added';
  }

  private async read(base: string, name: string, bytes: Buffer): Promise<NewDocument & { leftOut: string[] }> {
    const mediaType = mediaTypeOf(bytes, name);
    if (isImage(mediaType)) throw invalidField('file', 'It is an image.');
    if (!DOCUMENT.test(name) && /^text\/|json$/.test(mediaType))
      throw invalidField('file', 'It may be code or settings. To add it, save it as .txt.');
    const { markdown, leftOut } = await this.reader.read(base, { name, mediaType, bytes });
    const page = await this.reader.split(base, name, markdown);
    return { ...ownLabelOf(page, name), markdown, passages: page.passages, leftOut };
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
