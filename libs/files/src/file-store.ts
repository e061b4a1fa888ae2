import { buffer } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { withinStorage } from '#auth';
import { Config } from '#config';
import { notFound, Semaphore } from '#core';
import { Database } from '#database';
import type { Attachment } from '#runs';
import type { Reading } from './reading/messages.js';

export interface StoredFile extends Attachment {
  size: number;
  /** What a document holds that its text does not. */
  left_out: string[];
}

interface NewFile {
  userId: string;
  sessionId?: string;
  name: string;
  mediaType: string;
  bytes: Buffer;
  hash: Buffer;
  /** Unset for an image, and for a file that a tool made. */
  reading?: Reading;
  isInline: boolean;
}

export const FILE_COLUMNS = 'id, name, media_type, size, left_out';

/** Stored files are cut at this size, so it can never change. */
const CHUNK_BYTES = 256 * 1024;
const FILES_PER_READ = 20;
const READS_AT_ONCE_FOR_ONE_USER = 2;

const INSERT_FILE = `
  INSERT INTO files (user_id, session_id, name, media_type, size, hash, text, left_out, is_inline)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING ${FILE_COLUMNS}`;

/** Files' bytes, a chunk to a statement, so that none is long and no connection is held between two. */
@Injectable()
export class FileStore {
  private readonly reads = new Semaphore({ inAll: Infinity, forOneUser: READS_AT_ONCE_FOR_ONE_USER });

  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** Nobody sees the file before it is whole. `FileCleanup` removes one that never got that far. */
  async write({ userId, sessionId, name, mediaType, bytes, hash, reading, isInline }: NewFile): Promise<StoredFile> {
    const values = [
      userId,
      sessionId,
      name,
      mediaType,
      bytes.length,
      hash,
      reading?.markdown,
      reading?.leftOut ?? [],
      isInline,
    ];
    const [file] = (await this.database.transaction((connection) =>
      withinStorage(connection, userId, this.config.env.STORAGE_MB_PER_USER, () =>
        connection.query<StoredFile>(INSERT_FILE, values),
      ),
    )) as [StoredFile];
    for (let seq = 0; seq * CHUNK_BYTES < bytes.length; seq += 1) {
      const chunk = bytes.subarray(seq * CHUNK_BYTES, (seq + 1) * CHUNK_BYTES);
      await this.database.query('INSERT INTO file_chunks VALUES ($1, $2, $3)', [file.id, seq, chunk]);
    }
    await this.database.query('UPDATE files SET is_whole = true WHERE id = $1', [file.id]);
    return file;
  }

  /** A chunk is read when it is asked for, in the turn of `readerId`. Throws if the file is deleted meanwhile. */
  async *chunks(readerId: string, { id, size }: StoredFile): AsyncGenerator<Buffer> {
    const sql = 'SELECT bytes FROM file_chunks WHERE file_id = $1 AND seq = $2';
    for (let seq = 0; seq * CHUNK_BYTES < size; seq += 1) {
      const [chunk] = await this.reads.take(readerId, () => this.database.query<{ bytes: Buffer }>(sql, [id, seq]));
      if (!chunk) throw notFound('file');
      yield chunk.bytes;
    }
  }

  bytes(readerId: string, file: StoredFile): Promise<Buffer> {
    return buffer(this.chunks(readerId, file));
  }

  async base64(readerId: string, file: StoredFile): Promise<string> {
    return (await this.bytes(readerId, file)).toString('base64');
  }

  /** Null if it was never read as a document. */
  async text(readerId: string, id: string): Promise<string | null> {
    const sql = 'SELECT text FROM files WHERE id = $1';
    const read = (): Promise<{ text: string | null }[]> => this.database.query(sql, [id]);
    const [file] = await this.reads.take(readerId, read);
    if (!file) throw notFound('file');
    return file.text;
  }

  /** With those that staff have sent them. Oldest first. */
  async *ofUser(
    userId: string,
    { withInternal }: { withInternal: boolean },
  ): AsyncGenerator<StoredFile & { created_at: Date }> {
    const sql = `
      SELECT ${FILE_COLUMNS}, created_at, position FROM files WHERE position > $2 AND is_whole AND id IN (
        SELECT id FROM files WHERE user_id = $1
        UNION SELECT file_id FROM attachments JOIN sessions ON sessions.id = attachments.session_id WHERE sessions.user_id = $1
      ) AND ($3 OR NOT EXISTS (SELECT FROM sessions WHERE id = files.session_id AND is_internal)) ORDER BY position LIMIT ${FILES_PER_READ}`;
    for (let after = 0; ;) {
      const rows = await this.database.query<StoredFile & { created_at: Date; position: number }>(sql, [
        userId,
        after,
        withInternal,
      ]);
      for (const { position, ...file } of rows) {
        after = position;
        yield file;
      }
      if (rows.length < FILES_PER_READ) return;
    }
  }
}
