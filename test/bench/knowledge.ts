// Knowledge search on PostgreSQL, by keywords and vectors, with the embedding call left out.
import assert from 'node:assert/strict';
import { Documents, KnowledgeModule, KnowledgeSearch, sketchOf } from '#knowledge';
import { Embedder } from '#llm';
import { Sandbox } from '../support/sandbox.js';
import { query } from '../support/stores/index.js';
import { startModule } from './in-process.js';
import { random, randomText, randomVector } from './random-text.js';
import { percentile, spread, timeEach } from './timing.js';

const SIZES = { small: 10_000, large: 100_000 };
const PASSAGES_PER_DOCUMENT = 200;
const WORDS = 110;
const DIMENSIONS = 1536;
const SEARCHES = 200;
const MOST_GROWTH = 3;
const TARGET_MS = 100;

// A passage's vector is the sum of two, which no other passage has both of.
const TOPICS = Array.from({ length: 1000 }, () => randomVector(DIMENSIONS));
const ASPECTS = Array.from({ length: 101 }, () => randomVector(DIMENSIONS));
const sum = (a: number[], b: number[]): number[] => a.map((value, index) => value + b[index]!);
const pick = <T>(items: T[]): T => items[Math.floor(random() * items.length)]!;

const EMBED = `
  WITH topics AS MATERIALIZED (SELECT * FROM unnest($1::vector[], $2::vector[]) WITH ORDINALITY AS made (whole, sketch, n)),
    aspects AS MATERIALIZED (SELECT * FROM unnest($3::vector[], $4::vector[]) WITH ORDINALITY AS made (whole, sketch, n))
  UPDATE knowledge_vectors
  SET embedding = topics.whole + aspects.whole, sketch = l2_normalize(topics.sketch + aspects.sketch), embedding_model = $5
  FROM topics, aspects WHERE topics.n = 1 + id % ${TOPICS.length} AND aspects.n = 1 + id % ${ASPECTS.length}`;

/** Adds the vectors in bulk, which takes minutes less than through the backfill. */
async function embedAll(url: string, model: string | null): Promise<void> {
  const pools = [TOPICS, TOPICS.map(sketchOf), ASPECTS, ASPECTS.map(sketchOf)];
  await query(url, 'DROP INDEX knowledge_vectors_by_sketch');
  await query(url, EMBED, [...pools.map((pool) => pool.map((vector) => JSON.stringify(vector))), model]);
  await query(
    url,
    `SET maintenance_work_mem = '512MB'; SET max_parallel_maintenance_workers = 0;
     CREATE INDEX knowledge_vectors_by_sketch ON knowledge_vectors USING hnsw (sketch vector_ip_ops)`,
  );
  await query(url, 'VACUUM ANALYZE');
  await query(url, 'CHECKPOINT');
}

async function fill(documents: Documents, base: { name: string; tenant?: string }, size: number): Promise<void> {
  const start = performance.now();
  for (let count = 0; count < size; count += PASSAGES_PER_DOCUMENT) {
    const passages = Array.from({ length: PASSAGES_PER_DOCUMENT }, () => randomText(WORDS));
    await documents.put(base, `${count}`, {
      title: randomText(3),
      url: null,
      markdown: passages.join('\n\n'),
      passages,
    });
  }
  console.log(`Writing ${size} passages: ${Math.round((size * 1000) / (performance.now() - start))} a second`);
}

export async function knowledge(): Promise<void> {
  const sandbox = await new Sandbox().start();
  sandbox.writeConfigFile({ knowledge: { small: {}, large: {} } });
  const service = await startModule(KnowledgeModule, sandbox.settings());
  try {
    const [url, embedder, search] = [sandbox.databaseUrl!, service.get(Embedder), service.get(KnowledgeSearch)];
    for (const [base, size] of Object.entries(SIZES)) await fill(service.get(Documents), { name: base }, size);
    await embedAll(url, embedder.model);

    let meant: number[] | undefined;
    embedder.embed = (texts) =>
      Promise.resolve(texts.map(() => (texts.length === 1 && meant) || randomVector(DIMENSIONS)));
    const worstP95s: number[] = [];
    for (const [base, size] of Object.entries(SIZES)) {
      const sample = await query(
        url,
        `SELECT passage.id::int, text FROM knowledge_passages AS passage JOIN knowledge_bases AS base ON base.id = base_id
         WHERE name = $1 AND passage.id % 37 = 0`,
        [base],
      );
      const kinds = {
        "six of a passage's words": ({ text }) => ({
          words: Array.from({ length: 6 }, () => pick(text.split(' '))).join(' '),
        }),
        'its meaning, with six common words': ({ id }) => ({
          words: randomText(6, 100),
          vector: sum(TOPICS[id % TOPICS.length]!, ASPECTS[id % ASPECTS.length]!),
        }),
      };
      const p95s: number[] = [];
      for (const [kind, ask] of Object.entries(kinds)) {
        const hits: boolean[] = [];
        const times = await timeEach(SEARCHES, async () => {
          const wanted = pick(sample);
          const { words, vector } = ask(wanted) as { words: string; vector?: number[] };
          meant = vector;
          hits.push((await search.search('user', { name: base }, words, 5)).some(({ text }) => text === wanted.text));
        });
        const share = (hits.filter(Boolean).length / hits.length).toFixed(2);
        console.log(`${size} passages, by ${kind}: ${spread(times)}; among the first five: ${share}`);
        p95s.push(percentile(times, 0.95));
      }
      worstP95s.push(Math.max(...p95s));
    }
    const [small, large] = worstP95s as [number, number];
    assert(large <= MOST_GROWTH * small, `The p95 grows more than ${MOST_GROWTH} times.`);
    assert(large <= TARGET_MS, `The p95 is over ${TARGET_MS} ms.`);
  } finally {
    await service.stop();
    await sandbox.stop();
  }
}

/** A tenant with 100 passages is searched alone, and then beside one with 100,000. */
export async function tenantSearch(): Promise<void> {
  const sandbox = await new Sandbox().start();
  sandbox.writeConfigFile({ knowledge: { own: { perTenant: true } } });
  const service = await startModule(KnowledgeModule, sandbox.settings());
  try {
    const [url, embedder, documents] = [sandbox.databaseUrl!, service.get(Embedder), service.get(Documents)];
    let meant = randomVector(DIMENSIONS);
    embedder.embed = (texts) =>
      Promise.resolve(texts.map(() => (texts.length === 1 ? meant : randomVector(DIMENSIONS))));
    const queries = Array.from({ length: SEARCHES }, (_, index) => ({
      words: randomText(6, 100),
      vector: sum(TOPICS[1 + (index % 100)]!, ASPECTS[1 + (index % 100)]!),
    }));
    const searchAll = async (tenant: string, label: string): Promise<unknown[]> => {
      const found: unknown[] = [];
      const times = await timeEach(SEARCHES, async () => {
        const { words, vector } = queries[found.length % SEARCHES]!;
        meant = vector;
        found.push(await service.get(KnowledgeSearch).search('user', { name: 'own', tenant }, words, 5));
      });
      console.log(`${label}: ${spread(times)}`);
      return found;
    };
    const passages = Array.from({ length: 100 }, () => randomText(WORDS));
    await documents.put({ name: 'own', tenant: 'small' }, 'all', {
      title: 'All',
      url: null,
      markdown: passages.join('\n\n'),
      passages,
    });
    await embedAll(url, embedder.model);
    const alone = await searchAll('small', '100 passages, alone');
    await fill(documents, { name: 'own', tenant: 'large' }, SIZES.large);
    await embedAll(url, embedder.model);
    const beside = await searchAll('small', 'The same, beside 100,000');
    await searchAll('large', 'Those 100,000');
    assert(alone.flat().length > 0);
    assert.deepEqual(beside, alone);
  } finally {
    await service.stop();
    await sandbox.stop();
  }
}
