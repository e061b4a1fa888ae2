import { types } from 'node:util';
import { lookup } from 'mime-types';
import { cleanName } from './file-facts.js';
import { fileTooLarge, MB } from './limits.js';

export interface ToolFile {
  id: string;
  name: string;
  mediaType: string;
  /** In bytes. */
  size: number;
}

/** The files of a tool's conversation. */
export interface ToolFiles {
  /** Those that the user attached and that tools made, oldest first. */
  list(): Promise<ToolFile[]>;
  /** The bytes as they came, which `redact` has not seen. It rejects for a file that `list` does not give. */
  read(id: string): Promise<Buffer>;
  /** A text file as it was written, and any other document as it was read. It rejects for a picture. */
  text(id: string): Promise<string>;
  /** Stores a file for the user, who gets it with the reply. Its type follows from its name. */
  create(name: string, content: Uint8Array | ArrayBuffer | string): Promise<ToolFile>;
}

/** What a tool gave to `create`, checked. */
export function madeFile(
  name: string,
  content: Parameters<ToolFiles['create']>[1],
  maxMb: number,
): { name: string; mediaType: string; bytes: Buffer } {
  const isText = typeof content === 'string';
  if (!isText && !types.isUint8Array(content) && !types.isArrayBuffer(content))
    throw new TypeError("A file's content must be text or bytes.");
  const bytes = isText ? Buffer.from(content) : Buffer.from(new Uint8Array(content));
  if (bytes.length > maxMb * MB) throw fileTooLarge(maxMb);
  return {
    name: cleanName(name),
    mediaType: lookup(name) || (isText ? 'text/plain' : 'application/octet-stream'),
    bytes,
  };
}
