import { read } from '../src/formats/read.js';
import { mediaTypeOf } from '../src/media-types.js';

/** Reads a file in this process, without the limits that a reading process holds it to. */
export async function reading(name: string, content: string | Buffer | Promise<Buffer>, charset?: string) {
  const [bytes, leftOut] = [Buffer.from(await content), new Set<string>()];
  const markdown = await read({ name, bytes, charset, mediaType: mediaTypeOf(bytes, name) }, leftOut);
  return { markdown, leftOut: [...leftOut] };
}

export const markdownOf = async (...file: Parameters<typeof reading>) => (await reading(...file)).markdown;

/** Each row is its cells, with bars between them. */
export function table(header: string, ...rows: string[]): string {
  const lines = [header, header.split('|').fill('---').join('|'), ...rows];
  return lines
    .map(
      (line) =>
        `|${line
          .split('|')
          .map((cell) => (cell ? ` ${cell} ` : ' '))
          .join('|')}|`,
    )
    .join('\n');
}
