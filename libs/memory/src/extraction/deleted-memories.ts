// A message is read for facts some time after it was sent. What the user deleted meanwhile must not come back,
// so each deletion leaves a note until no earlier message is left to read. The note holds hashes, and no text.
import { keywordsOf } from '#core';
import type { Queryable } from '#database';

/** Without "user", which stands in nearly every fact. */
const wordHashes = (lexemes: string): string =>
  `ARRAY(SELECT hashtext(lexeme) FROM unnest(${lexemes}) WHERE lexeme <> 'user')`;

/** Completes a statement in which `deleted` holds the rows of memories. */
export const NOTE_DELETIONS = `
  INSERT INTO deleted_memories (user_id, source_run_id, word_hashes)
  SELECT user_id, source_run_id, ${wordHashes('lexemes')} FROM deleted`;

const FIND = `
  SELECT FROM deleted_memories AS deleted, runs, (SELECT ${wordHashes("to_tsvector('english', $3)")} AS words) AS fact
  WHERE deleted.user_id = $1 AND runs.id = $2 AND deleted_at > runs.created_at
    AND (source_run_id = $2 OR word_hashes <@ words OR word_hashes @> words)`;

const EXPIRE = `
  DELETE FROM deleted_memories AS deleted
  WHERE NOT EXISTS (SELECT FROM outbox WHERE lane = deleted.user_id::text)
    AND NOT EXISTS (SELECT FROM runs WHERE user_id = deleted.user_id AND completed_at IS NULL AND created_at < deleted_at)`;

/** Whether, since the run was submitted, the user deleted a memory that it stored, or one with this fact's words. */
export async function wasDeleted(connection: Queryable, userId: string, runId: string, fact: string): Promise<boolean> {
  return (await connection.query(FIND, [userId, runId, keywordsOf(fact)])).length > 0;
}

export async function expireDeletions(database: Queryable): Promise<void> {
  await database.query(EXPIRE);
}
