import { Injectable } from '@nestjs/common';
import { Refusal } from '#core';
import { Database } from '#database';
import { DocumentReader } from '#files';
import { Documents } from './documents.js';
import { readPassages } from './passage-index.js';

const NEXT = `
  SELECT position, base_id, name AS base, documents.id, title
  FROM knowledge_documents AS documents JOIN knowledge_bases AS bases ON bases.id = base_id
  WHERE markdown IS NULL AND position > $1 ORDER BY position LIMIT 1`;

const TABLE_RULE = /^\s*\|?\s*:?-+:?\s*\|/;

interface Older {
  position: string;
  base_id: number;
  base: string;
  id: string;
  title: string;
}

/** Storage format 2 kept a document only as its passages. This migrates each, by joining them and cutting them again. */
@Injectable()
export class OlderDocuments {
  constructor(
    private readonly database: Database,
    private readonly documents: Documents,
    private readonly reader: DocumentReader,
  ) {}

  async migrate(signal: AbortSignal): Promise<void> {
    for (let after = '0'; !signal.aborted;) {
      const [older] = await this.database.query<Older>(NEXT, [after]);
      if (!older) return;
      const { position, base_id, base, id, title } = older;
      const shelf = { id: base_id, partition: base_id, passages: 0 };
      const stored = (await readPassages(this.database, shelf, position)).map(({ text }) => text);
      const markdown = withTableRules(stored.map((text, index) => gapBetween(stored[index - 1], text) + text).join(''));
      const { passages } = await this.reader.split(base, id, markdown, signal).catch((error: unknown) => {
        // One that can't be cut stays as it is.
        if (error instanceof Refusal) return { passages: stored };
        throw error;
      });
      await this.documents.complete(base, shelf, position, { title, markdown, passages });
      after = position;
    }
  }
}

/** The white space at a cut was not kept. It matters only in a table. */
function gapBetween(before: string | undefined, after: string): string {
  if (before === undefined) return '';
  const last = before.slice(before.lastIndexOf('\n') + 1);
  const [first = '', second = ''] = after.split('\n', 2);
  if (!last.includes('|') || !first.includes('|') || TABLE_RULE.test(second)) return '\n\n';
  const isInRow = !first.startsWith('|') && (last.startsWith('|') || first.endsWith('|'));
  return isInRow ? ' ' : '\n';
}

/** The tables of pages and Word files had no rule below their first row. */
function withTableRules(text: string): string {
  return text.replace(/(?<=^|\n\n)(\| .*\|)\n(?=(\| .*))/g, (whole, header: string, next: string) =>
    TABLE_RULE.test(next) ? whole : `${header}\n|${' --- |'.repeat(header.split('|').length - 2)}\n`,
  );
}
