import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { decodeText } from '#core';
import { Database } from '#database';
import { hashOf } from './file-facts.js';
import { FILE_COLUMNS, FileStore, type StoredFile } from './file-store.js';
import { madeFile, type ToolFile, type ToolFiles } from './tool-files.js';

// Not those that only a message brought which has not passed the team's `message` function.
const LIST = `
  SELECT ${FILE_COLUMNS} FROM attachments JOIN files ON id = file_id
  WHERE attachments.session_id = $1 AND is_whole AND coalesce((
    SELECT bool_or(NOT is_held_back) FROM runs WHERE session_id = $1 AND strpos(options::text, files.id::text) > 0
  ), true) ORDER BY position`;

/** Gives tools the files of their own conversation, and no others. */
@Injectable()
export class ConversationFiles {
  constructor(
    private readonly store: FileStore,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  of(userId: string, sessionId: string): ToolFiles {
    const list = (): Promise<StoredFile[]> => this.database.query(LIST, [sessionId]);
    const find = async (id: string): Promise<StoredFile> => {
      const file = (await list()).find((listed) => listed.id === id);
      if (!file) throw new Error('This conversation has no such file.');
      return file;
    };
    return {
      list: async () => (await list()).map(asToolFile),
      read: async (id) => this.store.bytes(userId, await find(id)),
      text: async (id) => {
        const file = await find(id);
        const written = /^text\/|json$|\/xml$/.test(file.media_type)
          ? decodeText(await this.store.bytes(userId, file))
          : undefined;
        const text = written ?? (await this.store.text(userId, id));
        if (text === null) throw new Error('This file has no text.');
        return text;
      },
      create: async (name, content) => {
        const made = madeFile(name, content, this.config.env.MAX_FILE_MB);
        const hash = await hashOf(made.bytes);
        const file = await this.store.write({ userId, sessionId, ...made, hash, isInline: false });
        await this.database.query('INSERT INTO attachments (file_id, session_id) VALUES ($1, $2)', [
          file.id,
          sessionId,
        ]);
        return asToolFile(file);
      },
    };
  }
}

function asToolFile({ id, name, media_type: mediaType, size }: StoredFile): ToolFile {
  return { id, name, mediaType, size };
}
