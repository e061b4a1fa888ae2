import { parentPort } from 'node:worker_threads';
import { cleanText } from '#text';
import { MAX_CHARACTERS } from '../limits.js';
import { DOCX, HTML, PDF } from '../media-types.js';
import type { Job, Outcome } from './messages.js';
import { decodeText } from './plain-text.js';
import { Unreadable } from './unreadable.js';

/** A parser is loaded when it is first needed. */
async function parse(mediaType: string, bytes: Buffer): Promise<string> {
  if (mediaType === PDF) return (await import('./pdf.js')).readPdf(bytes);
  if (mediaType === DOCX) return (await import('./docx.js')).readDocx(bytes);
  const text = decodeText(bytes);
  return mediaType === HTML ? (await import('./html.js')).readHtml(text) : text;
}

async function read({ mediaType, bytes }: Job): Promise<Outcome> {
  try {
    const text = cleanText(await parse(mediaType, Buffer.from(bytes))).replace(/\r\n?/g, '\n');
    if (!text.trim()) throw new Unreadable('empty', 'it is empty, with no text in it');
    if (text.length > MAX_CHARACTERS) throw Unreadable.tooLarge(`it has over ${MAX_CHARACTERS} characters`);
    return { text: text.trimEnd() };
  } catch (error) {
    if (error instanceof Unreadable) return { cause: error.cause, message: error.message };
    return { cause: 'damaged', message: 'it is damaged, or is not what its name says' };
  }
}

// A parser may leave a promise of its own unhandled, beside the one that tells us of the same fault.
process.on('unhandledRejection', () => undefined);
parentPort?.on('message', (job: Job) => void read(job).then((outcome) => parentPort?.postMessage(outcome)));
