import type { MigrationInterface, QueryRunner } from 'typeorm';
import { keywordsOf } from '#core';

/** These steps were arrays: first an object of any further fields, or 0, and then the values of these. */
const FIELDS = {
  llm_call: [
    'iteration',
    'model',
    'content',
    'tool_calls',
    'tokens_used',
    'input_tokens',
    'reasoning_tokens',
    'duration_ms',
  ],
  tool_call: ['call_id', 'name', 'arguments', 'thought', 'grounding', 'provenance'],
  tool_result: ['call_id', 'name', 'result', 'error', 'duration_ms', 'outcome'],
};

// As text, since a replay must have its keys and numbers as they were streamed.
const NAME_STEPS = `
  UPDATE steps SET (payload, size) = (
    SELECT named::json, octet_length(named) FROM (
      SELECT '{' || coalesce(string_agg(field, ',' ORDER BY place = 1, place), '') || '}' AS named FROM (
        SELECT place, CASE
          WHEN place > 1 THEN ('${JSON.stringify(FIELDS)}'::json->step_type->(place::int - 2))::text || ':' || value::text
          WHEN json_typeof(value) = 'object' THEN nullif(left(substr(value::text, 2), -1), '')
        END AS field
        FROM json_array_elements(payload) WITH ORDINALITY AS stored (value, place)
      ) AS fields
    ) AS joined
  ) WHERE json_typeof(payload) = 'array'`;

const hashOf = (end: string): string =>
  `encode(sha256(convert_to('[' || to_json(user_message) || ',"' || on_busy || '",' || options || '${end}', 'UTF8')), 'base64')`;

// A request's hash now always ends with the run that it replaces, or null. Its `on_busy` was not stored.
const HASH_ALIKE = `
  UPDATE runs SET request_hash = ${hashOf(',null]')} FROM unnest(ARRAY['queue', 'reject', 'interrupt']) AS on_busy
  WHERE idempotency_key IS NOT NULL AND request_hash = ${hashOf(']')}`;

// Runs that began before there were specs get their session's settings.
const PIN_SPECS = `
  WITH present AS (
    SELECT encode(sha256(convert_to(id || body::text, 'UTF8')), 'base64') AS id, id AS session_id, body FROM (
      SELECT id, json_build_object(
        'prompt', system_prompt, 'tools', tools_enabled, 'model', model, 'grounding', grounding, 'memory', memory
      ) AS body FROM sessions WHERE id IN (SELECT session_id FROM runs WHERE spec_id IS NULL AND fence > 0)
    ) AS settings
  ), kept AS (INSERT INTO specs (id, session_id, body) TABLE present ON CONFLICT DO NOTHING)
  UPDATE runs SET spec_id = present.id FROM present
  WHERE runs.session_id = present.session_id AND spec_id IS NULL AND fence > 0`;

const OUTDATED_MEMORIES = `
  SELECT position, content FROM memories WHERE keywords_version < 2 AND user_id = $1`;
const STORE_KEYWORDS = `
  UPDATE memories SET lexemes = to_tsvector('english', made.keywords)
  FROM unnest($2::bigint[], $3::text[]) AS made (position, keywords) WHERE user_id = $1 AND memories.position = made.position`;

export class NamedSteps1799366400000 implements MigrationInterface {
  readonly name = 'NamedSteps1799366400000';

  async up(runner: QueryRunner): Promise<void> {
    for (const statement of [NAME_STEPS, HASH_ALIKE, PIN_SPECS]) await runner.query(statement);
    const users = (await runner.query('SELECT DISTINCT user_id FROM memories WHERE keywords_version < 2')) as {
      user_id: string;
    }[];
    for (const { user_id } of users) {
      const memories = (await runner.query(OUTDATED_MEMORIES, [user_id])) as Record<'position' | 'content', string>[];
      const columns = [memories.map(({ position }) => position), memories.map(({ content }) => keywordsOf(content))];
      await runner.query(STORE_KEYWORDS, [user_id, ...columns]);
    }
    await runner.query('ALTER TABLE memories DROP keywords_version');
    await runner.query('ALTER TABLE sessions DROP username');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore the backup to go back.'));
  }
}
