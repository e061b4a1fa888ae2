import { Injectable } from '@nestjs/common';
import { notFound, parseJson } from '#core';
import { Database } from '#database';
import type { RunState } from './run-reader.js';
import type { Citation } from './step.types.js';

type Passage = Citation & { text: string };

// Also those of its children, and of earlier turns.
const SEARCHES = `
  SELECT payload->>'result' AS result FROM runs JOIN steps ON run_id = runs.id
  WHERE (session_id = $1 OR root_session_id = $1) AND step_type = 'tool_result'
    AND payload->'knowledge' IS NOT NULL AND strpos(payload->>'result', $2) > 0 LIMIT 1`;

/** Finds what an answer cites, as the search gave it then. */
@Injectable()
export class CitedPassages {
  constructor(private readonly database: Database) {}

  async find({ ending, root_session_id, session_id }: RunState, ref: string): Promise<Passage> {
    const isCited =
      ending?.step_type === 'final_answer' && ending.payload.citations?.some((citation) => citation.ref === ref);
    const values = [root_session_id ?? session_id, `"ref":"${ref}"`];
    const [search] = isCited ? await this.database.query<{ result: string }>(SEARCHES, values) : [];
    const passage = (parseJson(search?.result ?? '[]') as Passage[] | undefined)?.find((found) => found.ref === ref);
    if (!passage) throw notFound('citation');
    const { document_id, title, url, text } = passage;
    return { ref, document_id, title, url, text };
  }
}
