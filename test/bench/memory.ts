// Uncached memory search on PostgreSQL, with the embedding call left out.
import assert from 'node:assert/strict';
import { keywordsOf } from '#core';
import { Embedder } from '#llm';
import { EmbeddingBackfill, MemoryModule, MemorySearch } from '#memory';
import { Sandbox } from '../support/sandbox.js';
import { query } from '../support/stores/index.js';
import { startModule } from './in-process.js';
import { random, randomText, randomVector } from './random-text.js';
import { percentile, spread, timeEach } from './timing.js';

const TOTAL = 100_000;
const USER_SIZES = [2000, 20_000];
const OTHER_USERS = 78;
const DIMENSIONS = 1536;
const QUERY_WORDS = 8;
const SEARCHES = 100;
const TARGET_MS = 50;

// Vectors are drawn from a pool, since their values don't change the cost of an exact scan.
const INSERT = `
  INSERT INTO memories (user_id, content, content_hash, lexemes, embedding, embedding_model)
  SELECT owner, content, sha256(convert_to(content, 'UTF8')), to_tsvector('english', keywords), ($4::vector[])[1 + n % 100], $5
  FROM unnest($1::uuid[], $2::text[], $3::text[]) WITH ORDINALITY AS made (owner, content, keywords, n)`;

/** Gives the ids of the measured users, whose memories lie scattered among everyone else's. */
async function fill(url: string, model: string | null): Promise<string[]> {
  const users = await query(
    url,
    `INSERT INTO users (email, password_hash, memory_version) SELECT n || '@example.com', '', 1 FROM generate_series(1, $1) AS n RETURNING id`,
    [USER_SIZES.length + OTHER_USERS],
  );
  const measured: string[] = users.splice(0, USER_SIZES.length).map(({ id }) => id);
  const owners = measured.flatMap((id, index) => Array<string>(USER_SIZES[index]!).fill(id));
  while (owners.length < TOTAL) owners.push(users[owners.length % OTHER_USERS].id);
  const scattered = owners
    .map((id) => ({ id, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ id }) => id);
  const texts = scattered.map(() => randomText(15));
  const pool = Array.from({ length: 100 }, () => JSON.stringify(randomVector(DIMENSIONS)));
  await query(url, INSERT, [scattered, texts, texts.map(keywordsOf), pool, model]);
  await query(url, 'VACUUM ANALYZE');
  await query(url, 'CHECKPOINT');
  return measured;
}

export async function memory(): Promise<void> {
  const sandbox = await new Sandbox().start();
  const service = await startModule(MemoryModule, sandbox.settings({ CACHE_TTL_SECONDS: '0' }));
  try {
    const [embedder, search] = [service.get(Embedder), service.get(MemorySearch)];
    embedder.embed = (texts) => Promise.resolve(texts.map(() => randomVector(DIMENSIONS)));
    const users = await fill(sandbox.databaseUrl!, embedder.model);
    console.log(`${TOTAL} memories of ${DIMENSIONS} dimensions`);
    const p95s: number[] = [];
    for (const [index, userId] of users.entries()) {
      const owned = await query(sandbox.databaseUrl!, 'SELECT content FROM memories WHERE user_id = $1', [userId]);
      const times = await timeEach(SEARCHES, async () => {
        // A memory's own words, since an unrelated query recalls nothing.
        const { content } = owned[Math.floor(random() * owned.length)];
        const words = content.split(' ').slice(0, QUERY_WORDS).join(' ');
        const found = await search.search({ userId, seesPrivate: true }, words, 10);
        assert(
          found.some((memory) => memory.content === content),
          `Not found: ${content}`,
        );
      });
      console.log(`Search, a user with ${USER_SIZES[index]}: ${spread(times)}`);
      p95s.push(percentile(times, 0.95));
    }
    const idle = await timeEach(SEARCHES, () => service.get(EmbeddingBackfill).catchUp(new AbortController().signal));
    console.log(`Backfill with nothing to do: ${spread(idle)}`);
    assert(p95s[0]! < TARGET_MS, `The first p95 is not under ${TARGET_MS} ms.`);
  } finally {
    await service.stop();
    await sandbox.stop();
  }
}
