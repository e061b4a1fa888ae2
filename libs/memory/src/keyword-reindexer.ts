import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { KEYWORDS_VERSION, keywordsOf } from './keywords/keywords.js';

const SLICE = 50;

const OUTDATED = `
  SELECT id, position, content FROM memories
  WHERE user_id = $1 AND position > $2 AND keywords_version < ${KEYWORDS_VERSION}
  ORDER BY position LIMIT ${SLICE}`;

// The user is locked first, as in every write of a memory.
const STORE = `
  WITH owner AS (SELECT id FROM users WHERE id = $1 FOR NO KEY UPDATE)
  UPDATE memories SET lexemes = to_tsvector('english', made.keywords), keywords_version = ${KEYWORDS_VERSION}
  FROM owner, unnest($2::uuid[], $3::text[]) AS made (id, keywords)
  WHERE user_id = owner.id AND memories.id = made.id AND keywords_version < ${KEYWORDS_VERSION}`;

interface Outdated {
  id: string;
  position: string;
  content: string;
}

/** Makes the lexemes that older rules wrote again, in slices, so that other users' work goes on in between. */
@Injectable()
export class KeywordReindexer {
  constructor(private readonly database: Database) {}

  async reindex(userId: string): Promise<void> {
    let after = '0';
    for (;;) {
      const slice = await this.database.query<Outdated>(OUTDATED, [userId, after]);
      const last = slice.at(-1);
      if (!last) return;
      const ids = slice.map(({ id }) => id);
      const keywords = slice.map(({ content }) => keywordsOf(content));
      await this.database.query(STORE, [userId, ids, keywords]);
      after = last.position;
    }
  }
}
