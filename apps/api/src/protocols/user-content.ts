import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { invalidField } from '#core';
import { Files, MAX_ATTACHMENTS } from '#files';
import type { Attachment } from '#runs';
import { MAX_MESSAGE_LENGTH } from './native/run.dto.js';

/** A piece of a user's message, in whichever protocol it came. */
export type Piece = { text: string } | { url: string; name?: string } | { fileId: string };

export interface UserContent {
  text: string;
  attachments?: Attachment[];
}

export function textIn(pieces: Piece[]): string {
  return pieces.flatMap((piece) => ('text' in piece ? piece.text : [])).join('\n');
}

export function withinLength(text: string, what: string, field = 'messages'): string {
  if (text.length <= MAX_MESSAGE_LENGTH) return text;
  // A character takes two units at most, so a longer text need not be counted.
  if (text.length <= 2 * MAX_MESSAGE_LENGTH && [...text].length <= MAX_MESSAGE_LENGTH) return text;
  throw invalidField(field, `${what} may have at most ${MAX_MESSAGE_LENGTH} characters of text.`);
}

/** Reads the message that a protocol's request is about. Its inline files are stored. */
@Injectable()
export class UserContents {
  constructor(private readonly files: Files) {}

  async read(caller: Caller, pieces: Piece[]): Promise<UserContent> {
    const text = withinLength(textIn(pieces), "The user's message");
    const files = pieces.filter((piece) => !('text' in piece));
    if (!text && !files.length)
      throw invalidField('messages', 'messages must have a user message with text or a file.');
    if (files.length > MAX_ATTACHMENTS)
      throw invalidField('messages', `A message may have at most ${MAX_ATTACHMENTS} files.`);
    const attachments: Attachment[] = [];
    for (const file of files) attachments.push(...(await this.attach(caller, file)));
    return attachments.length ? { text, attachments } : { text };
  }

  async attach(caller: Caller, piece: Piece): Promise<Attachment[]> {
    if ('url' in piece) return [await this.files.fromUrl(caller, piece.url, piece.name)];
    return 'fileId' in piece ? this.files.attach(caller, [piece.fileId]) : [];
  }
}
