import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { type Caller, isStaff, Tokens } from '#auth';
import { Config } from '#config';
import { invalidField, notFound, parseContentType, Semaphore } from '#core';
import { Database, isUniqueViolation, type Page, pageOf, type PageRequest } from '#database';
import type { Attachment } from '#runs';
import { decodeDataUrl } from './data-url.js';
import { FILE_COLUMNS, FileStore, type StoredFile } from './file-store.js';
import { cleanName, hashOf } from './file-facts.js';
import { fileTooLarge, MAX_ATTACHMENTS, MB } from './limits.js';
import { isTheRest, restAfter } from './formats/left-out.js';
import type { Document, Reading } from './reading/messages.js';
import { isTooLarge, Unreadable } from './unreadable.js';
import { isImage, mediaTypeOf } from './media-types.js';
import { DocumentReader } from './reading/document-reader.js';

export interface Upload {
  name?: string;
  /** As its sender declared, with any charset. */
  contentType?: string;
  bytes: Buffer;
}

const OUR_ADDRESS = /\/files\/([\da-f-]{36})\?ticket=[\w.-]*$/i;

// $1 is the caller's user, and $2 the session of their token, if it has one.
const IS_CALLERS = `user_id = $1 AND ($2::uuid IS NULL OR files.session_id = $2)
  AND NOT EXISTS (SELECT FROM sessions WHERE sessions.id = files.session_id AND is_internal)`;
const MAY_USE = `(${IS_CALLERS} OR user_id = $1 AND EXISTS (
  SELECT FROM attachments WHERE file_id = files.id AND attachments.session_id = $2
))`;
// Such as one that came with a reply of staff's.
const IS_SENT_TO_CALLER = `EXISTS (
  SELECT FROM attachments JOIN sessions ON sessions.id = attachments.session_id
  WHERE file_id = files.id AND sessions.user_id = $1 AND NOT is_internal AND ($2::uuid IS NULL OR sessions.id = $2)
)`;
// $5 is the staff's tenant, if they have one.
const IS_OVERSEEN = `(
  EXISTS (
    SELECT FROM users WHERE users.id = files.user_id AND role = 'end_user' AND ($5::text IS NULL OR tenant = $5
      AND NOT EXISTS (SELECT FROM sessions WHERE sessions.id = files.session_id AND is_internal))
  ) OR EXISTS (
    SELECT FROM attachments JOIN sessions ON sessions.id = attachments.session_id
    WHERE file_id = files.id AND agent IS NOT NULL AND ($5 IS NULL OR tenant = $5 AND NOT is_internal)
  )
)`;
// A file that a tool made has no text.
const IS_READABLE = `(text IS NOT NULL OR media_type LIKE 'image/%')`;

const FIND = `SELECT ${FILE_COLUMNS} FROM files WHERE id = $3 AND is_whole AND (${MAY_USE} OR ${IS_SENT_TO_CALLER} OR $4 AND ${IS_OVERSEEN})`;
const LIST = `
  SELECT ${FILE_COLUMNS}, position FROM files WHERE is_whole AND user_id = $1 AND ${MAY_USE} AND position < $3
  ORDER BY position DESC LIMIT $4`;
const DELETE = `DELETE FROM files WHERE id = $3 AND is_whole AND ${IS_CALLERS} RETURNING id`;
// A use puts off retention, which could otherwise take the file before its run is inserted.
const USE = `UPDATE files SET used_at = now() WHERE id = $3 AND is_whole AND ${MAY_USE} RETURNING ${FILE_COLUMNS}`;
const USE_BY_HASH = `
  UPDATE files SET used_at = now()
  WHERE id = (SELECT id FROM files WHERE hash = $3 AND is_whole AND ${IS_CALLERS} AND ${IS_READABLE} ORDER BY position LIMIT 1)
  RETURNING ${FILE_COLUMNS}`;

/** Takes files in, and says who may do what with them. */
@Injectable()
export class Files {
  private readonly writes = new Semaphore({ inAll: Infinity, forOneUser: 1 });

  constructor(
    private readonly database: Database,
    private readonly store: FileStore,
    private readonly reader: DocumentReader,
    private readonly tokens: Tokens,
    private readonly config: Config,
  ) {}

  async upload(caller: Caller, upload: Upload, signal?: AbortSignal): Promise<StoredFile> {
    const hash = await hashOf(upload.bytes);
    return this.writes.take(caller.userId, () => this.save(caller, upload, { hash, isInline: false }, signal), signal);
  }

  /** A file that the caller may read. */
  find(caller: Caller, id: string): Promise<StoredFile> {
    return this.one(FIND, caller, id, isStaff(caller), caller.tenant);
  }

  /** The caller's own, newest first. */
  async list(
    { userId, sessionId }: Caller,
    { limit, cursor = Number.MAX_SAFE_INTEGER }: PageRequest,
  ): Promise<Page<StoredFile>> {
    const rows = await this.database.query<StoredFile & { position: string }>(LIST, [
      userId,
      sessionId,
      cursor,
      limit + 1,
    ]);
    const { items, next } = pageOf(rows, limit, ({ position }) => Number(position));
    return { items: items.map((file) => ({ ...attachmentOf(file), size: file.size, left_out: file.left_out })), next };
  }

  async delete(caller: Caller, id: string): Promise<void> {
    await this.one(DELETE, caller, id);
  }

  /** The caller's own files, for a message. */
  async attach(caller: Caller, ids: string[]): Promise<Attachment[]> {
    if (ids.length > MAX_ATTACHMENTS) {
      throw invalidField('attachments', `A message may have at most ${MAX_ATTACHMENTS} files.`);
    }
    const attachments: Attachment[] = [];
    for (const id of new Set(ids)) attachments.push(attachmentOf(await this.one(USE, caller, id)));
    return attachments;
  }

  /** The whole text of a document of the caller's own. */
  async wholeText(caller: Caller, id: string): Promise<string> {
    const file = await this.one(USE, caller, id);
    const text = await this.store.text(caller.userId, file.id);
    if (text === null) throw invalidField('file_id', 'file_id must be a document that was uploaded, and not an image.');
    const rest = file.left_out.find(isTheRest);
    if (rest) throw Unreadable.tooLarge(`${rest} would be left out`).toRefusal(file.name);
    return text;
  }

  /** The file of a data URL, or of an address that `pathOf` gave. Nothing is ever fetched. */
  async fromUrl(caller: Caller, url: string, name?: string): Promise<Attachment> {
    if (/^data:/i.test(url)) {
      const file = await this.writes.take(caller.userId, () => this.saveOnce(caller, { name, ...decodeDataUrl(url) }));
      return attachmentOf(name ? { ...file, name: await this.nameOf(name) } : file);
    }
    // The caller has been identified, so the ticket need not be valid.
    const id = OUR_ADDRESS.exec(url.slice(-2000))?.[1];
    if (id) return attachmentOf(await this.one(USE, caller, id));
    throw invalidField('url', 'A file must be sent as a data URL. The server fetches no address.');
  }

  /** Opens the file for an hour, with no header. */
  pathOf(caller: Caller, { id }: Attachment): string {
    return `/files/${id}?ticket=${this.tokens.issueTicket(caller, id)}`;
  }

  private async saveOnce(caller: Caller, upload: Upload): Promise<StoredFile> {
    const hash = await hashOf(upload.bytes);
    const findKnown = async (): Promise<StoredFile | undefined> =>
      (await this.database.query<StoredFile>(USE_BY_HASH, [caller.userId, caller.sessionId, hash]))[0];
    try {
      return (await findKnown()) ?? (await this.save(caller, upload, { hash, isInline: true }));
    } catch (error) {
      const storedMeanwhile = isUniqueViolation(error) && (await findKnown());
      if (storedMeanwhile) return storedMeanwhile;
      throw error;
    }
  }

  private async save(
    { userId, sessionId }: Caller,
    { bytes, contentType = '', ...upload }: Upload,
    origin: { hash: Buffer; isInline: boolean },
    signal?: AbortSignal,
  ): Promise<StoredFile> {
    const { MAX_FILE_MB } = this.config.env;
    if (bytes.length > MAX_FILE_MB * MB) throw fileTooLarge(MAX_FILE_MB);
    const name = await this.nameOf(upload.name ?? '');
    const { declaredType, charset } = parseContentType(contentType);
    const document = { name, bytes, charset, mediaType: mediaTypeOf(bytes, name, declaredType) };
    const read = isImage(document.mediaType) ? undefined : await this.read(userId, document, signal);
    const reading = await this.config.redaction.json(read);
    return this.store.write({ userId, sessionId, ...document, reading, ...origin });
  }

  /** A small file that is too large to read is a trap. A large one is only long, and tools can still have it. */
  private async read(userId: string, document: Document, signal?: AbortSignal): Promise<Reading> {
    try {
      return await this.reader.read(userId, { ...document, mayCut: true }, signal);
    } catch (error) {
      if (document.bytes.length < MB || !isTooLarge(error)) throw error;
      return { markdown: '', leftOut: [restAfter(0, 'characters')] };
    }
  }

  private nameOf(given: string): Promise<string> {
    return this.config.redaction.text(cleanName(given));
  }

  private async one(sql: string, caller: Caller, id: string, ...more: unknown[]): Promise<StoredFile> {
    if (!isUUID(id, 'loose')) throw notFound('file');
    const [file] = await this.database.query<StoredFile>(sql, [caller.userId, caller.sessionId, id, ...more]);
    if (!file) throw notFound('file');
    return file;
  }
}

function attachmentOf({ id, name, media_type }: StoredFile): Attachment {
  return { id, name, media_type };
}
