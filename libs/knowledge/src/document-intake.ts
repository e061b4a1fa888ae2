import { Injectable } from '@nestjs/common';
import { DocumentReader } from '#files';
import type { BaseKey } from './bases.js';
import { Documents, type KnowledgeDocument } from './documents.js';
import { type Label, ownLabelOf } from './own-label.js';

const FENCED_START = /^\s*(---|\+\+\+)[^]*?\n(?:\1|\.\.\.)/;

/** Puts the documents that come one at a time, and not from a folder. */
@Injectable()
export class DocumentIntake {
  constructor(
    private readonly documents: Documents,
    private readonly reader: DocumentReader,
  ) {}

  /** With no title given, the document's front matter counts first, and then the label of the one that it replaces. */
  async put(
    userId: string,
    base: BaseKey,
    id: string,
    markdown: string,
    given: Partial<Label>,
  ): Promise<KnowledgeDocument> {
    const page = await this.reader.split(userId, id, markdown);
    const label =
      given.title === undefined
        ? await this.keepingEarlier(userId, base, id, markdown, ownLabelOf(page, id))
        : { title: given.title, url: null };
    const url = given.url === undefined ? label.url : given.url;
    return this.documents.put(base, id, { title: label.title, url, markdown, passages: page.passages });
  }

  private async keepingEarlier(
    userId: string,
    base: BaseKey,
    id: string,
    markdown: string,
    own: Label,
  ): Promise<Label> {
    const earlier = await this.documents.find(base, id);
    if (!earlier) return own;
    // Without the body, so that a heading can't pass for a title that was declared.
    const [frontMatter] = FENCED_START.exec(markdown) ?? [];
    const declared = frontMatter && (await this.reader.split(userId, id, frontMatter)).title;
    return { title: declared ? own.title : earlier.title, url: own.url ?? earlier.url };
  }
}
