import { createHash } from 'node:crypto';
import { beforeEach, describe, expect, it, jest } from '@jest/globals';
import { Database } from '#database';
import { EmbeddingBackfill } from '#memory';
import { Cache } from '#platform';
import type { Client } from '../support/client.js';
import { sendJson } from '../support/loopback.server.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { embedder } = server.model;
embedder.synonyms.set('automobile', 'car');

const CAR = 'Drives a green car.';
const FACTS = ['Prefers jasmine tea.', 'Lives near the harbour.', 'Plays chess on Sundays.', 'Grows tomatoes.'];

let user: Client;
beforeEach(async () => {
  jest.restoreAllMocks();
  embedder.maxLength = Infinity;
  user = await server.newUser();
});

const store = (content) => user.expect(201, 'post', '/memory', { content });
const found = async (q, limit = 5) =>
  (await user.get(`/memory/search?limit=${limit}&q=${encodeURIComponent(q)}`)).map(({ content }) => content);
const timesEmbedded = (text) => embedder.inputs.filter((input) => input === text).length;
const catchUp = () => server.get(EmbeddingBackfill).catchUp(new AbortController().signal);
const foundByMeaning = () => until('the vector', async () => (await found('automobile'))[0] === CAR);

async function storeAll(contents) {
  for (const content of contents) await store(content);
}

async function storeWithoutVectors(contents) {
  embedder.isDown = true;
  await storeAll(contents);
  embedder.isDown = false;
}

describe('keywords alone', () => {
  beforeEach(() => {
    embedder.isDown = true;
  });

  it.each([
    [['INV-2024-0042', 'inv20240042', 'INV 2024 0042', 'inv_2024/0042'], 'INV-0042-2025'],
    [['+1 (555) 010-9999', '15550109999', '1.555.010.9999'], '+1 (555) 999-0100'],
    [['A-12', 'a12'], 'B-12'],
    [['ana.ruiz@example.com', 'ANA.RUIZ@EXAMPLE.COM'], 'ruiz.ana@example.com'],
  ])('finds an identifier in any of the forms %j', async (forms, other) => {
    for (const form of forms) {
      user = await server.newUser();
      await storeAll([`Noted ${form}.`, `Noted ${other}.`]);
      for (const query of forms) expect([query, (await found(query))[0]]).toEqual([query, `Noted ${form}.`]);
    }
  });

  it('finds other languages, whatever the case, accents or ending', async () => {
    const cases = {
      MUNCHEN: 'Wohnt in München.',
      собака: 'Гуляет с собакой.',
      αθηνα: 'Μένει στην Αθήνα.',
      दिल्ली: 'वह दिल्ली में रहती है।',
      القاهرة: 'يسكن في القاهرة',
      北京: '我住在北京。',
    };
    await storeAll(Object.values(cases));
    for (const [query, content] of Object.entries(cases)) expect(await found(query)).toEqual([content]);
  });

  it('finds a word under the particles and endings of its language', async () => {
    const cases = [
      ['사용자는 서울에 산다', '서울', '서울은 어때?', '사용자'],
      ['집에서 일한다', '집', '집이'],
      ['advisory lock을 쓴다', 'lock', 'locks'],
      ['송장 INV-2024-0042를 보냈다', 'inv20240042'],
      ['Bugün evde çalışıyor', 'ev', 'ÇALIŞIYOR'],
      ['Yeni bir iş buldu', 'iş', 'işte', 'işimden'],
      ["Boit du thé à l'hôtel", 'thé', 'hotel', "d'hôtel"],
      ["Vive nell'Umbria", 'Umbria'],
      ['Uhlala eThekwini', 'Thekwini', 'iThekwini'],
      ['A házam kicsi', 'ház'],
      ['東京に住んでいます', '東京', '東京は？'],
      ['ねこがすきだ', 'ねこ', 'ねこに'],
      ['Asuu Oulussa', 'Oulu'],
      ['Kotikaupunki: Pori', 'Porissa'],
      ['A tónál nyaral', 'tó'],
      ['Ол үйде', 'үй'],
      ['அவர் வீட்டில் இருக்கிறார்', 'வீடு'],
      ['সে ঢাকায় থাকে', 'ঢাকা'],
      ['तो घरात आहे', 'घर'],
      ['يسكن بالقاهرة', 'القاهرة', 'قاهرة', 'للقاهرة'],
      ['وُلِدَ بِمِصْرَ', 'مصر', 'لمصر'],
      ['גר בירושלים', 'ירושלים', 'לירושלים'],
      ['በጎንደር ይኖራል', 'ጎንደር'],
      ['ฉันกลัวงูมาก', 'งู', 'กลัว'],
      ['ຂ້ອຍຢູ່ວຽງຈັນ', 'ວຽງຈັນ'],
      ['ខ្ញុំរស់នៅភ្នំពេញ', 'ភ្នំពេញ'],
      ['သူရန်ကုန်မှာနေတယ်', 'ရန်ကုန်'],
    ];
    await storeAll(cases.map(([content]) => content));
    for (const [content, ...queries] of cases)
      for (const query of queries) expect([query, await found(query)]).toEqual([query, [content]]);
  });

  it('finds a short word in a longer one, after the word itself, but no chance likeness', async () => {
    await storeAll(['Bike lock.', 'Locker 12.', 'Brass padlock.', 'Wall clock.', 'Top category.', 'Old computer.']);
    const [first, ...rest] = await found('lock');
    expect([first, rest.toSorted()]).toEqual(['Bike lock.', ['Brass padlock.', 'Locker 12.']]);
    expect([await found('cat'), await found('company')]).toEqual([[], []]);
  });

  it('finds names that are stop words, and does not take ordinary words for them', async () => {
    const [job, korean, son, friend, band] = [
      'Works in IT.',
      'IT에서 일한다',
      'Will is her son.',
      'Met Don in May.',
      'Loves The Who.',
    ];
    await storeAll([job, korean, son, friend, band, 'It will rain.', "Don't call, it is late.", 'Will you come?']);
    const cases = {
      IT: [job, korean],
      it: [job, korean],
      'Any news from IT?': [job, korean],
      Will: [son],
      'who is will': [band, son],
      "Will's birthday": [son],
      DON: [friend],
      may: [friend],
      'the who': [band],
      'Will it snow?': [],
      "It will snow, don't you think?": [],
    };
    for (const [query, contents] of Object.entries(cases))
      expect([query, (await found(query)).toSorted()]).toEqual([query, contents.toSorted()]);
  });

  it('buries the best match under neither unrelated facts nor a run of weaker ones', async () => {
    const weaker = ['Walks the dog.', 'Feeds the dog.', 'Washes the dog.', 'Trains the dog.', 'Brushes the dog.'];
    const best = 'The dog sees a vet in Leeds.';
    await storeAll([...FACTS.slice(0, 2), best, ...FACTS.slice(2), ...weaker]);
    expect(await found('vet')).toEqual([best]);
    const [first, ...rest] = await found('Which vet does the dog see?', 20);
    expect([first, rest.toSorted()]).toEqual([best, weaker.toSorted()]);
  });
});

describe('the cache', () => {
  it('serves any limit from one entry, under the documented key', async () => {
    await storeAll(['Locker one.', 'Locker two.', 'Locker three.']);
    expect(await found('which locker', 1)).toHaveLength(1);
    expect(await found('which locker', 3)).toHaveLength(3);
    expect(timesEmbedded('which locker')).toBe(1);
    const hash = createHash('sha256').update('which locker').digest('hex').slice(0, 16);
    expect(await server.get(Cache).get(`memory:${(await user.get('/auth/me')).id}:all:${hash}`)).toBeDefined();
  });

  it('never serves an entry made before a write or a delete', async () => {
    const { id } = await store('Sails a boat.');
    expect(await found('boat')).toEqual(['Sails a boat.']);
    await store('Paints a boat.');
    expect(await found('boat')).toHaveLength(2);
    await user.expect(204, 'delete', `/memory/${id}`);
    expect(await found('boat', 1)).toEqual(['Paints a boat.']);
    expect(timesEmbedded('boat')).toBe(3);
  });

  it('keeps neither an empty result nor one made with embeddings down', async () => {
    await storeAll([CAR, 'Grows tomatoes.']);
    expect([await found('zebra'), await found('zebra'), timesEmbedded('zebra')]).toEqual([[], [], 2]);
    embedder.isDown = true;
    expect(await found('automobile tomatoes')).toHaveLength(1);
    embedder.isDown = false;
    expect(await found('automobile tomatoes')).toHaveLength(2);
  });
});

describe('vectors', () => {
  it('does not wait for an embedding service that never answers', async () => {
    await store(CAR);
    // Only to the search: a backfill that happened to ask would be stuck well into the next test.
    const answer = embedder.answer.bind(embedder);
    jest.spyOn(embedder, 'answer').mockImplementation((body, response) => {
      if (!body.input.includes('green')) answer(body, response);
    });
    expect(await found('green')).toEqual([CAR]);
    expect(embedder.answer).toHaveBeenCalledWith(expect.objectContaining({ input: ['green'] }), expect.anything());
  });

  it('are filled in by the worker, which outdates cached searches', async () => {
    await store('Grows tomatoes.');
    await storeWithoutVectors([CAR]);
    await until('the vector', async () => (await found('automobile tomatoes')).includes(CAR));
  });

  it('are made once each, however many workers look', async () => {
    const notes = Array.from({ length: 70 }, (_, index) => `Shared note ${index}.`);
    await storeWithoutVectors(notes);
    await Promise.all([catchUp(), catchUp(), catchUp()]);
    await until('every vector', () => notes.every(timesEmbedded));
    expect(notes.map(timesEmbedded)).toEqual(notes.map(() => 1));
  });

  it('are not held up by a text that always fails', async () => {
    const answer = embedder.answer.bind(embedder);
    jest
      .spyOn(embedder, 'answer')
      .mockImplementation((body, response) =>
        body.input.includes('Refused.')
          ? sendJson(response, 400, { error: { message: 'No.' } })
          : answer(body, response),
      );
    await storeWithoutVectors(['Refused.', CAR, ...FACTS]);
    await catchUp();
    await foundByMeaning();
    const postponed = 'SELECT content FROM memories WHERE embed_failures > 0 AND embed_after > now()';
    await until('the text to be put off', async () => (await server.get(Database).query(postponed)).length);
    expect(await server.get(Database).query(postponed)).toEqual([{ content: 'Refused.' }]);
  });

  it('are made from the start of a memory or a query that is too long for the model', async () => {
    embedder.maxLength = 1500;
    const long = 'Green car. '.repeat(700).trim();
    await storeAll([long, ...FACTS]);
    await catchUp();
    await until('the vector', async () => (await found('automobile'))[0] === long);
    expect(await found('automobile '.repeat(170))).toEqual([long]);
  });

  it('recall nothing unrelated, even with a model that finds all texts alike', async () => {
    jest.replaceProperty(embedder, 'baseline', 0.75);
    jest.replaceProperty(embedder, 'dimensions', 1024);
    await store(CAR);
    expect([await found('zebra'), await found('automobile')]).toEqual([[], [CAR]]);
    await storeAll(FACTS);
    expect([await found('zebra'), await found('automobile')]).toEqual([[], [CAR]]);
  });

  it('keep a stray word from recalling one of many memories, but not a name or a particle', async () => {
    const [stray, name, korean] = ['Keeps the first draft of every poem.', 'Asuu Oulussa', '사용자는 서울에 산다'];
    await storeAll([stray, name, korean, ...Array.from({ length: 50 }, (_, index) => `Note${'!'.repeat(index)}`)]);
    expect(await found('Drafts tend to cool old stone houses during long winters')).toEqual([]);
    expect(await found('drafts')).toEqual([stray]);
    expect(await found('Tell me about winter weather in Oulu')).toEqual([name]);
    expect(await found('내일 서울 날씨 어때')).toEqual([korean]);
  });

  it('are used once a slow service has answered for the neutral texts, which are asked for once', async () => {
    // A new size makes the server ask for them again.
    jest.replaceProperty(embedder, 'dimensions', 768);
    await store(CAR);
    const answer = embedder.answer.bind(embedder);
    const held: (() => void)[] = [];
    jest.spyOn(embedder, 'answer').mockImplementation((body, response) => {
      if (body.input.includes('Owls hunt at night.')) held.push(() => answer(body, response));
      else answer(body, response);
    });
    expect(await found('automobile')).toEqual([]);
    for (const release of held) release();
    await foundByMeaning();
    expect(held).toHaveLength(1);
  });

  it('are rebuilt when the model changes size under the same name', async () => {
    await storeAll([CAR, ...FACTS]);
    embedder.dimensions = 3072;
    expect(await found('green')).toEqual([CAR]);
    await catchUp();
    await foundByMeaning();
  });

  it('are rebuilt for another model, whose searches use no earlier entry', async () => {
    await storeAll([CAR, ...FACTS]);
    await foundByMeaning();
    await server.restart({ EMBEDDING_MODEL: 'none' });
    expect(await found('automobile')).toEqual([]);
    embedder.dimensions = 256;
    await server.restart({ EMBEDDING_MODEL: 'another-embedder' });
    await foundByMeaning();
  }, 120_000);
});
