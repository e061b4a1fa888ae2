import type { AttachedContent } from '#files';
import { asMereText } from '#llm';
import type { Attachment } from '#runs';

export type AttachedFiles = ReadonlyMap<Attachment, AttachedContent>;

const NOTES = {
  image: 'is the next image of this message',
  unread: 'can be read only by a tool',
  deleted: 'has been deleted',
  left_out: 'is left out here, to save space',
};

/** A message's files as the model gets them: a paragraph for each, and the images as data URLs. */
export function presentFiles(attachments: Attachment[], files: AttachedFiles): { texts: string[]; images: string[] } {
  const texts: string[] = [];
  const images: string[] = [];
  for (const attachment of attachments) {
    const content = files.get(attachment) ?? { kind: 'deleted' };
    const name = JSON.stringify(attachment.name);
    if (content.kind === 'image') images.push(content.url);
    const text =
      content.kind === 'document'
        ? `[The attached file ${name} begins.${sizeOf(content.size)}${leftOutOf(content.leftOut)}]\n${content.text}\n[The attached file ${name} ends.]`
        : `[The attached file ${name} ${NOTES[content.kind]}.]`;
    texts.push(asMereText(text));
  }
  return { texts, images };
}

function sizeOf(bytes: number | undefined): string {
  return bytes === undefined ? '' : ` It has ${bytes} bytes, and this is only its start.`;
}

function leftOutOf(parts: string[]): string {
  return parts.length ? ` Left out of this text: ${parts.join('; ')}.` : '';
}
