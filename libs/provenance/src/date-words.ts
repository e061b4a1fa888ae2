// The dates and times that follow from words, such as "next Friday" or "for three nights". Reading these is slow, so
// it is done only for a date that has no other source, and only in the latest texts.
import type { Chrono, ParsedComponents, ParsedResult } from 'chrono-node';
import type { SlicedWork, Slices } from '#core';
import { DAY_MS, dayAt, dayKeys, type Keys, monthKeys, timeKey, utcKey } from './calendar-keys.js';
import { takeNamedDays } from './named-days.js';
import { periodsIn, statedDays } from './periods.js';
import { withoutEscapes } from './source-escapes.js';
import type { SourceIndex } from './source-index.js';
import type { SourceText } from './source-text.js';
import { findSpanTo, spansIn } from './spans.js';
import type { Find, Mention, Spelling } from './value.types.js';

const MOST_CHARACTERS = { user: 8000, tool_result: 2000 };
const PIECE = /[^]{1,500}(?=\s|$)|[^]{500}/g;
const LANGUAGES = ['de', 'fr', 'es', 'pt', 'it', 'nl', 'sv', 'ru', 'uk', 'ja', 'zh'] as const;
/** A shorter one may be a word of another language, as the German for Sunday, "so", is. */
const TELLING = /\p{L}{4}|\p{sc=Han}/u;
const ENGLISH_WORD = /^\W*(?:sat|sun|wed)\W*$/;
const PAST = /last|past|previous|letzt|vorig|vergangen|dernier|pasad|passad|scors|förra|прошл|минул|先|上/i;
const WEEK = 7;

/** Finds what `inIndexes` does not. `now` is for the texts that have no time of their own. */
export async function readDateWords(indexes: SourceIndex[], inIndexes: Find, now: Date, slices: Slices): Promise<Find> {
  const chrono = await import('chrono-node');
  const parsers = [chrono.en.casual, ...LANGUAGES.map((language) => chrono[language].casual)];
  const all = indexes.flatMap((index) => index.texts());
  const messages = latest(all, 'user');
  const texts = [...messages, ...latest(all, 'tool_result')];
  const stated = statedDays([...texts, ...all.filter(({ source }) => source.kind === 'system')]);
  const mentions = new Map<string, Mention>();
  for (const said of texts) {
    for (const today of [(said.saidAt ?? now).getTime(), ...stated]) {
      for (const { text, keys, implies = [] } of await slices.run(spellingsIn(said, today, parsers))) {
        for (const key of [...keys, ...implies])
          if (!mentions.has(key)) mentions.set(key, { source: said.source, text });
      }
    }
  }
  const spans = spansIn(messages);
  return (key) => mentions.get(key) ?? findSpanTo(key, spans, (start) => mentions.get(start) ?? inIndexes(start));
}

/** The first parser is the English one. */
function* spellingsIn({ text, source, echoOf }: SourceText, today: number, parsers: Chrono[]): SlicedWork<Spelling[]> {
  const isUsers = source.kind === 'user';
  // A result's written dates have been read already, and what it repeats of its call is the model's own word.
  const counts = (result: ParsedResult): boolean => (isUsers || isRelative(result)) && !echoOf?.includes(result.text);
  const { spellings, rest } = isUsers ? takeNamedDays(text, today) : { spellings: [], rest: text };
  if (isUsers) spellings.push(...periodsIn(rest, today));
  for (const [piece] of rest.matchAll(PIECE)) {
    for (const [index, parser] of parsers.entries()) {
      const found = parser.parse(piece, { instant: new Date(today), timezone: 0 });
      for (const result of found.filter(counts))
        if (index ? TELLING.test(result.text) : !ENGLISH_WORD.test(result.text))
          spellings.push(...spellingsOf(result, today));
      yield;
    }
  }
  return spellings;
}

/** Newest first. */
function latest(texts: SourceText[], kind: keyof typeof MOST_CHARACTERS): SourceText[] {
  const kept: SourceText[] = [];
  let room = MOST_CHARACTERS[kind];
  for (const said of texts) {
    if (said.source.kind !== kind || room <= 0) continue;
    const text = withoutEscapes(said.text.slice(-room)).replace(/\s+/g, ' ');
    room -= said.text.length;
    kept.push({ ...said, text });
  }
  return kept;
}

function isRelative({ start, text }: ParsedResult): boolean {
  return !/\d/.test(text) || start.tags().has('result/relativeDate');
}

function* spellingsOf({ text, start, end }: ParsedResult, today: number): Generator<Spelling> {
  for (const moment of end ? [start, end] : [start])
    for (const keys of [...daysOf(moment, text, today), ...timesOf(moment, text)]) yield { text, ...keys };
}

function daysOf(moment: ParsedComponents, text: string, today: number): Keys[] {
  // It has been read already, and each language's parser would put its numbers in another order.
  if (/\d[-/.]\d+[-/.]\d/.test(text)) return [];
  const [year = 0, month = 1, day = 1] = (['year', 'month', 'day'] as const).map(
    (unit) => moment.get(unit) ?? undefined,
  );
  const givenYear = moment.isCertain('year') ? year : undefined;
  const time = Date.UTC(year, month - 1, day);
  if (moment.isCertain('day')) return [dayKeys({ year: givenYear, month, day })];
  if (moment.isCertain('weekday')) return weekdaysMeant(time, text, today).map((meant) => dayKeys(dayAt(meant)));
  if (!moment.isCertain('month') || /week|woche|semaine|semana/i.test(text)) return [];
  const bounds = [1, dayAt(Date.UTC(year, month, 0)).day].map((bound) =>
    dayKeys({ year: givenYear, month, day: bound }),
  );
  return [monthKeys(givenYear, month), ...bounds];
}

/** People differ on which Friday is "next Friday", so the nearest one counts as well. */
function weekdaysMeant(parsed: number, text: string, today: number): number[] {
  const ahead = Math.round((parsed - Math.floor(today / DAY_MS) * DAY_MS) / DAY_MS);
  const isBehind = PAST.test(text) ? ahead < -WEEK : ahead <= 0;
  const weeks = /week\b/i.test(text) ? 0 : isBehind ? 1 : ahead > WEEK ? -1 : 0;
  const days = [parsed, parsed + weeks * WEEK * DAY_MS];
  const toOtherDay = new Date(parsed).getUTCDay() ? DAY_MS : -DAY_MS;
  return /weekend/i.test(text) ? days.flatMap((day) => [day, day + toOtherDay]) : days;
}

function timesOf(moment: ParsedComponents, text: string): Keys[] {
  // With no more than its digits, it has been read already.
  const isBare = /\d:\d/.test(text) && !moment.isCertain('meridiem') && !moment.isCertain('timezoneOffset');
  if (!moment.isCertain('hour') || isBare) return [];
  const hour = moment.get('hour') ?? 0;
  const minutes = hour * 60 + (moment.get('minute') ?? 0);
  const isOnDial = !moment.isCertain('meridiem') && hour < 12 && !moment.tags().has('result/relativeDate');
  const inUtc = moment.isCertain('timezoneOffset') ? [utcKey(minutes - (moment.get('timezoneOffset') ?? 0))] : [];
  return [{ keys: [timeKey(minutes), ...(isOnDial ? [timeKey(minutes + 12 * 60)] : []), ...inUtc] }];
}
