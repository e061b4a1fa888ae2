import { posix } from 'node:path';
import type { Element } from 'domhandler';
import JSZip from 'jszip';
import { decodeText } from '#core';
import { MAX_UNPACKED_MB, MB } from '../../limits.js';
import { Unreadable } from '../../unreadable.js';
import { type LeftOut, PICTURES } from '../left-out.js';
import { children, dropAlternatives, parseXml } from './xml.js';

interface Link {
  id: string;
  /** The last word of its type, such as "header". */
  kind: string;
  path: string;
}

/** What a part may link to that no reader gives, by the link's kind. */
const UNREAD = new Map([
  ['image', PICTURES],
  ['chart', 'charts'],
  ['chartEx', 'charts'],
  ['chartsheet', 'charts'],
  ['diagramData', 'diagrams'],
  ...['oleObject', 'package', 'aFChunk', 'subDocument'].map((kind) => [kind, 'embedded files'] as const),
  ...['audio', 'video', 'media'].map((kind) => [kind, 'sound and video'] as const),
  ['control', 'form controls'],
  ['ctrlProp', 'form controls'],
]);

/** The archive of a DOCX, XLSX or PPTX file. Pictures are never unpacked. */
export class OfficePackage {
  private unpackedBytes = 0;

  private constructor(
    private readonly zip: JSZip,
    private readonly leftOut: LeftOut,
  ) {}

  static async open(bytes: Uint8Array, leftOut: LeftOut): Promise<OfficePackage> {
    return new OfficePackage(await JSZip.loadAsync(bytes), leftOut);
  }

  async main(usualPath: string): Promise<Part> {
    const link = (await this.linksOf('')).find(({ kind }) => kind === 'officeDocument');
    return this.part(link?.path ?? usualPath);
  }

  /** Notes what the part links to that is left out. */
  async part(path: string): Promise<Part> {
    const xml = await this.text(path);
    if (xml === undefined) throw Unreadable.damaged();
    const root = parseXml(xml);
    if (xml.includes('AlternateContent')) dropAlternatives(root);
    const links = await this.linksOf(path);
    for (const { kind } of links) if (UNREAD.has(kind)) this.leftOut.add(UNREAD.get(kind) as string);
    return new Part(this, path, root, links);
  }

  has(path: string): boolean {
    return this.zip.file(path) !== null;
  }

  /** Counted as it unpacks, since the sizes that an archive declares can be false. */
  async text(path: string): Promise<string | undefined> {
    const stream = this.zip.file(path)?.nodeStream();
    if (!stream) return undefined;
    const chunks: Buffer[] = [];
    await new Promise((resolve, reject) => {
      stream.on('end', resolve).on('error', reject);
      stream.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        this.unpackedBytes += chunk.length;
        if (this.unpackedBytes <= MAX_UNPACKED_MB * MB) return;
        stream.pause();
        reject(Unreadable.tooLarge(`it unpacks to over ${MAX_UNPACKED_MB} MB`));
      });
    });
    return decodeText(Buffer.concat(chunks));
  }

  private async linksOf(path: string): Promise<Link[]> {
    const xml = await this.text(linksPathOf(path));
    return children(xml ? parseXml(xml) : undefined).map(({ attribs: { Id = '', Type = '', Target = '' } }) => ({
      id: Id,
      kind: posix.basename(Type),
      path: posix.resolve('/', posix.dirname(path), Target).slice(1),
    }));
  }
}

export function linksPathOf(path: string): string {
  return posix.join(posix.dirname(path), '_rels', `${posix.basename(path)}.rels`);
}

export class Part {
  constructor(
    private readonly owner: OfficePackage,
    readonly path: string,
    readonly root: Element,
    private readonly links: Link[],
  ) {}

  /** Those that it links to, or else the one at the place where Office keeps this kind. */
  async linked(kind: string): Promise<Part[]> {
    const paths = this.links.filter((link) => link.kind === kind).map(({ path }) => path);
    const usualPath = posix.join(posix.dirname(this.path), `${kind}.xml`);
    if (!paths.length && this.owner.has(usualPath)) paths.push(usualPath);
    const parts: Part[] = [];
    for (const path of new Set(paths)) parts.push(await this.owner.part(path));
    return parts;
  }

  namedBy(element: Element): Promise<Part> {
    return this.owner.part(this.pathOf(element) ?? '');
  }

  /** Of the part that an element names by its `r:id`. */
  pathOf({ attribs }: Element): string | undefined {
    const id = attribs[Object.keys(attribs).find((key) => key.endsWith(':id')) ?? ''];
    return this.links.find((link) => link.id === id)?.path;
  }

  linksTo(kind: string): boolean {
    return this.links.some((link) => link.kind === kind);
  }
}
