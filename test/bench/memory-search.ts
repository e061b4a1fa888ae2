// Uncached memory search on PostgreSQL, with the embedding call left out. Needs a build, and STORES_BIN.
import assert from 'node:assert/strict';
import { cpus, loadavg } from 'node:os';
import { NestFactory } from '@nestjs/core';
import { loadConfig } from '#config';
import { Embedder } from '#llm';
import { EmbeddingBackfill, keywordsOf, MemoryModule, MemorySearch } from '#memory';
import { type Service, startService } from '#platform';
import { Sandbox } from '../support/sandbox.js';
import { query, STORES_BIN } from '../support/stores/index.js';

const TOTAL = 100_000;
const USER_SIZES = [2000, 20_000];
const OTHER_USERS = 78;
const DIMENSIONS = 1536;
const VOCABULARY = 20_000;
const [WARM_UP, SEARCHES] = [10, 100];
const TARGET_MS = 50;

let seed = 1;
const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const randomVector = (): number[] => Array.from({ length: DIMENSIONS }, () => Math.fround(random() - 0.5));
/** Words fall off in frequency as they do in a language, so some of a query's are in many memories. */
const randomWord = (): string =>
  Math.floor(VOCABULARY ** random() * 7919)
    .toString(26)
    .replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));
const randomText = (words: number): string => Array.from({ length: words }, randomWord).join(' ');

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
  const pool = Array.from({ length: 100 }, () => JSON.stringify(randomVector()));
  await query(url, INSERT, [scattered, texts, texts.map(keywordsOf), pool, model]);
  await query(url, 'VACUUM ANALYZE');
  await query(url, 'CHECKPOINT');
  return measured;
}

async function measure(name: string, action: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let count = 0; count < WARM_UP + SEARCHES; count++) {
    const start = performance.now();
    await action();
    if (count >= WARM_UP) times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  const at = (share: number): number => times[Math.ceil(share * SEARCHES) - 1]!;
  console.log(`${name}: p50 ${at(0.5).toFixed(1)} ms, p95 ${at(0.95).toFixed(1)} ms`);
  return at(0.95);
}

assert(STORES_BIN, 'Set STORES_BIN to a folder that has PostgreSQL, with pgvector, and Redis.');
const sandbox = new Sandbox();
let service: Service | undefined;
try {
  await sandbox.start();
  const config = loadConfig(sandbox.settings({ CACHE_TTL_SECONDS: '0', LOG_LEVEL: 'warn' }));
  service = await startService(config, [MemoryModule], async (root, created) => {
    created(await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false }));
    return undefined;
  });
  const [embedder, search, backfill] = [
    service.get(Embedder),
    service.get(MemorySearch),
    service.get(EmbeddingBackfill),
  ];
  embedder.embed = (texts) => Promise.resolve(texts.map(randomVector));
  const users = await fill(sandbox.databaseUrl!, embedder.model);

  console.log(
    `${TOTAL} memories of ${DIMENSIONS} dimensions; ${cpus().length} x ${cpus()[0]?.model}; load ${loadavg()[0]}`,
  );
  for (const [index, userId] of users.entries()) {
    const p95 = await measure(`Search, a user with ${USER_SIZES[index]}`, async () =>
      assert.equal((await search.search(userId, randomText(8), 10)).length, 10),
    );
    if (index === 0 && p95 >= TARGET_MS) {
      console.log(`That misses the target of ${TARGET_MS} ms.`);
      process.exitCode = 1;
    }
  }
  await measure('Backfill with nothing to do', () => backfill.catchUp(new AbortController().signal));
} finally {
  await service?.stop();
  await sandbox.stop();
}
