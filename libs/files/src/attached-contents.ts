import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { BYTES_PER_TOKEN, estimateTokens, Refusal, shorten } from '#core';
import { Database } from '#database';
import type { Attachment } from '#runs';
import { FILE_COLUMNS, FileStore, type StoredFile } from './file-store.js';
import { isTheRest } from './formats/left-out.js';
import { MB } from './limits.js';
import { isImage } from './media-types.js';

/** What a model can be given of a file. */
export type AttachedContent =
  | { kind: 'image'; url: string }
  /** With `size`, in bytes, the text is only its start. */
  | { kind: 'document'; text: string; leftOut: string[]; size?: number }
  | { kind: 'deleted' | 'left_out' | 'unread' };

type Measured = StoredFile & { text_bytes: number | null };

/** What is left of one request's allowance. */
interface Room {
  images: number;
  imageBytes: number;
  tokens: number;
}

const MAX_IMAGES = 20;
const MAX_IMAGES_MB = 32;
/** The share of the context budget that the documents of one message may take. */
const DOCUMENTS_SHARE = 0.6;

const MEASURE = `
  SELECT ${FILE_COLUMNS}, octet_length(text) AS text_bytes FROM files WHERE id = ANY($1) AND is_whole`;

/** Reads the files of a conversation for its model, and no more of them than a request can hold. */
@Injectable()
export class AttachedContents {
  constructor(
    private readonly database: Database,
    private readonly store: FileStore,
    private readonly config: Config,
  ) {}

  /** `messages` are oldest first, and the latest get the room. A file that is attached twice has two entries. */
  async load(
    userId: string,
    messages: Attachment[][],
    { contextTokens, withImages = true }: { contextTokens: number; withImages?: boolean },
  ): Promise<Map<Attachment, AttachedContent>> {
    const contents = new Map<Attachment, AttachedContent>();
    const ids = messages.flat().map(({ id }) => id);
    if (!ids.length) return contents;
    const rows = await this.database.query<Measured>(MEASURE, [ids]);
    const files = new Map(rows.map((file) => [file.id, file]));

    const room = {
      images: withImages ? MAX_IMAGES : 0,
      imageBytes: Math.max(MAX_IMAGES_MB, this.config.env.MAX_FILE_MB) * MB,
      tokens: contextTokens,
    };
    for (const attachments of messages.toReversed()) {
      const sizes = attachments.map(({ id }) => (files.get(id)?.text_bytes ?? 0) / BYTES_PER_TOKEN);
      const cap = fairCap(sizes, contextTokens * DOCUMENTS_SHARE);
      for (const attachment of attachments) {
        const file = files.get(attachment.id);
        contents.set(
          attachment,
          file ? await this.read(userId, file, cap, room).catch(asDeleted) : { kind: 'deleted' },
        );
      }
    }
    return contents;
  }

  private async read(userId: string, file: StoredFile, cap: number, room: Room): Promise<AttachedContent> {
    if (isImage(file.media_type)) {
      if (!room.images || file.size > room.imageBytes) return { kind: 'left_out' };
      room.images -= 1;
      room.imageBytes -= file.size;
      return { kind: 'image', url: `data:${file.media_type};base64,${await this.store.base64(userId, file)}` };
    }
    if (room.tokens <= 0) return { kind: 'left_out' };
    const whole = await this.store.text(userId, file.id);
    if (whole === null) return { kind: 'unread' };
    const text = shorten(whole, cap);
    room.tokens -= estimateTokens(text);
    const isCut = text !== whole || file.left_out.some(isTheRest);
    return { kind: 'document', text, leftOut: file.left_out, size: isCut ? file.size : undefined };
  }
}

function asDeleted(error: unknown): AttachedContent {
  if (error instanceof Refusal && error.kind === 'not_found') return { kind: 'deleted' };
  throw error;
}

/** The highest cap under which the sizes add up to `total` at most, so that only the longest are cut. */
function fairCap(sizes: number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return share;
    left -= size;
  }
  return total;
}
