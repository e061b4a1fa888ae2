import JSZip from 'jszip';
import mammoth from 'mammoth';
import { MAX_UNPACKED_MB, MB } from '../limits.js';
import { readHtml } from './html.js';
import { Unreadable } from './unreadable.js';

/** The text as it stands with every tracked change accepted. */
export async function readDocx(buffer: Buffer): Promise<string> {
  await checkUnpackedSize(buffer);
  let hasImages = false;
  const convertImage = mammoth.images.imgElement(() => {
    hasImages = true;
    return Promise.resolve({ src: '' });
  });
  const { value: html } = await mammoth.convertToHtml({ buffer }, { convertImage, includeEmbeddedStyleMap: false });
  const text = readHtml(html);
  if (hasImages && !text.trim()) throw Unreadable.scanned();
  return text;
}

/** By unpacking, since the sizes that an archive declares can be false. Pictures are never unpacked. */
async function checkUnpackedSize(buffer: Buffer): Promise<void> {
  let size = 0;
  for (const part of (await JSZip.loadAsync(buffer)).file(/\.(xml|rels)$/i)) {
    await new Promise((resolve, reject) => {
      const stream = part.nodeStream().on('end', resolve).on('error', reject);
      stream.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_UNPACKED_MB * MB) return;
        stream.pause();
        reject(Unreadable.tooLarge(`it unpacks to over ${MAX_UNPACKED_MB} MB`));
      });
    });
  }
}
