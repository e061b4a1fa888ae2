import busboy from 'busboy';
import type { Request } from 'express';
import { invalidField, type Refusal } from '#core';
import { fileTooLarge, MB, type Upload } from '#files';
import { unreadable } from '../http/bodies.js';

const ONE_FILE = 'Send one file, as the field "file" of a multipart/form-data body.';
/** Busboy gives a part's type without its charset. The form has one part, whose headers it holds to this size. */
const HEADER_BYTES = 16 * 1024;
/** All that a browser escapes in a file's name. */
const ESCAPED_BY_FORMS = /%(?:22|0D|0A)/g;
const PART_TYPE = /\r\ncontent-type:(.*)/i;

export function readUpload(request: Request, maxMb: number): Promise<Upload> {
  if (!request.is('multipart/form-data')) throw invalidField('file', ONE_FILE);
  const readByHost: unknown = request.readableEnded ? request.body : undefined;
  if (request.readableEnded && !Buffer.isBuffer(readByHost)) {
    throw unreadable("the host's server has read it, and not left its bytes in the request's `body`");
  }
  return new Promise((resolve, reject) => {
    const refuse = (refusal: Refusal): void => {
      // The rest is thrown away, since most clients read no answer before they have sent it.
      request.unpipe().resume();
      reject(refusal);
    };
    const refuseBroken = (): void => refuse(unreadable('it is not a whole multipart form'));
    const chunks: Buffer[] = [];
    let start = '';
    let described: Omit<Upload, 'bytes'> | undefined;
    let form: busboy.Busboy;
    try {
      const limits = { files: 1, fields: 0, fileSize: Math.floor(maxMb * MB) + 1 };
      form = busboy({ headers: request.headers, defParamCharset: 'utf8', limits });
    } catch {
      return refuseBroken();
    }
    form.on('file', (field, stream, { filename, mimeType }) => {
      stream.on('error', refuseBroken);
      if (field !== 'file') return refuse(invalidField('file', ONE_FILE));
      described = {
        name: filename?.replace(ESCAPED_BY_FORMS, decodeURIComponent),
        contentType: PART_TYPE.exec(start.split('\r\n\r\n', 1)[0] ?? '')?.[1] ?? mimeType,
      };
      stream.on('data', (chunk: Buffer) => chunks.push(chunk)).on('limit', () => refuse(fileTooLarge(maxMb)));
    });
    for (const excess of ['filesLimit', 'fieldsLimit']) form.on(excess, () => refuse(invalidField('file', ONE_FILE)));
    form.on('error', refuseBroken).on('close', () => {
      if (described) resolve({ ...described, bytes: Buffer.concat(chunks) });
      else refuse(invalidField('file', ONE_FILE));
    });
    const keepStart = (chunk: Buffer): void => {
      start += chunk.toString('latin1', 0, HEADER_BYTES - start.length);
    };
    if (Buffer.isBuffer(readByHost)) {
      keepStart(readByHost);
      form.end(readByHost);
    } else request.on('error', refuseBroken).on('data', keepStart).pipe(form);
  });
}
