import { parseContentType } from '#core';

const TEXT_TYPE = /^text\/|[/+](json|xml)$/;
const BINARY_TYPE = /^(image|audio|video|font)\/|\/(pdf|zip|gzip)$/;

/** A response's body for the model: text in the charset that it declares, or else a note of what it was. */
export function bodyAsText(bytes: Uint8Array, contentType: string | null): string {
  // Servers send it twice, which fetch joins with a comma, and put quotes or spaces in it.
  const header = (contentType ?? '').replace(/,.*|['\s]/g, '');
  const { declaredType: type = 'application/octet-stream', charset = 'utf-8' } = parseContentType(header);
  const note = (what: string): string => `[${what} left out: ${type}, ${bytes.length} bytes]`;
  const isText = TEXT_TYPE.test(type);
  if (!isText && BINARY_TYPE.test(type)) return note('file');
  // Servers make up labels such as utf8mb4.
  const text = decode(bytes, charset, !isText) ?? decode(bytes, 'utf-8', true);
  return text ?? note(isText ? `text in the unknown charset ${charset}` : 'file');
}

function decode(bytes: Uint8Array, charset: string, fatal: boolean): string | undefined {
  try {
    // As a stream, since the body may be cut inside a character, and Node 20 otherwise misreads windows-1252.
    return new TextDecoder(charset, { fatal }).decode(bytes, { stream: true });
  } catch {
    return undefined;
  }
}
