import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { Step } from '#runs';
import { Provenance } from './provenance.js';

/** A Wednesday. */
const NOW = new Date('2027-03-10T09:00:00Z');

function follow({ message = 'Go.', result = '', sent = {}, prompt = null as string | null, earlier = [] as any[] }) {
  const steps = [
    { step_type: 'tool_call', payload: { call_id: 'a', arguments: sent } },
    { step_type: 'tool_result', payload: { call_id: 'a', name: 'find', result, error: null } },
    { step_type: 'llm_call', payload: {} },
  ].map((step, index) => ({ ...step, seq: index + 1 })) as Step[];
  const own = { id: 'run', turn: earlier.length + 1, user_message: message, began_at: NOW, steps };
  const run = {
    userId: 'ada',
    historyKey: 'one',
    firstTurn: 1,
    own,
    readTurns: async () => earlier,
    prompt,
    given: [],
  };
  return new Provenance().follow(run, new AbortController().signal);
}
const unsourcedOf = (receipts) => receipts.flatMap(({ value, source }) => (source ? [] : value));
const refused = async (sources, value) => unsourcedOf(await follow(sources).traceCall({ value }, undefined));
const flagged = async (result, answer) => unsourcedOf(await follow({ result }).traceAnswer(answer));

describe("a user's words", () => {
  it.each([
    ['on March 15th', '2027-03-15', '2027-03-16'],
    ['the 15th of March 2027', '03/15/2027', '03/15/2028'],
    ['15.03.2027', '2027-03-15', '2027-03-05'],
    ['4.3.2027', '2027-03-04', '2027-04-03'],
    ['04/03/27', '2027-04-03', '2027-04-04'],
    ['am 15.3. bitte', '2027-03-15', '2027-03-16'],
    ['by 3/15', '20270315', '20270316'],
    ['vom 15. bis 19. März', '2027-03-15', '2027-03-17'],
    ['March 15-19', '2027-03-19', '2027-03-20'],
    ['May 19, 20 or 21', '2027-05-20', '2027-05-22'],
    ['Room 5 March 15', '2027-03-15', '2027-03-16'],
    ['on 20 may', '2027-05-20', '2027-05-21'],
    ['du 1er au 5 aout', '2027-08-01', '2027-07-01'],
    ['el 15 de marzo de 2027', '2027-03-15', '2026-03-15'],
    ['15 marca', '2027-03-15', '2027-03-16'],
    ['15 марта', '2027-03-15', '2027-03-16'],
    ['3月15日', '2027-03-15', '2027-03-16'],
    ['the fifth of May', '2027-05-05', '2027-05-06'],
    ['on the 23rd', '2027-03-23', '2027-03-24'],
    ['tomorrow', '2027-03-11', '2027-03-12'],
    ['the day after tomorrow', '2027-03-12', '2027-03-13'],
    ['day after tomorrow', '2027-03-12', '2027-03-11'],
    ['day before yesterday', '2027-03-08', '2027-03-09'],
    ['yesterday', '2027-03-09', '2027-03-08'],
    ['next Friday', '2027-03-12', '2027-03-13'],
    ['next Friday', '2027-03-19', '2027-03-26'],
    ['on Monday', '2027-03-15', '2027-03-16'],
    ['last Friday', '2027-03-05', '2027-03-12'],
    ['Tuesday next week', '2027-03-16', '2027-03-17'],
    ['this weekend', '2027-03-14', '2027-03-15'],
    ['sometime next week', '2027-03-18', '2027-03-23'],
    ['in two weeks', '2027-03-24', '2027-03-25'],
    ['3 days ago', '2027-03-07', '2027-03-06'],
    ['last month', '2027-02-28', '2027-02-27'],
    ['the end of the month', '2027-03-31', '2027-03-30'],
    ['sales in April 2026', '2026-04-30', '2026-04-29'],
    ['for Q2 2026', '2026-06-30', '2026-07-01'],
    ['nächsten Freitag', '2027-03-12', '2027-03-13'],
    ['übermorgen', '2027-03-12', '2027-03-11'],
    ['pasado mañana', '2027-03-12', '2027-03-11'],
    ['jutro', '2027-03-11', '2027-03-12'],
    ['Guten Morgen, bitte den 15. März', '2027-03-15', '2027-03-11'],
    ['I sat down, so book 15 March', '2027-03-15', '2027-03-13'],
    ['the first Monday of April', '2027-04-05', '2027-03-15'],
    ['the last Friday of the month', '2027-03-26', '2027-03-05'],
    ['on the 23rd of next month', '2027-04-23', '2027-03-23'],
    ['15-Mar-27', '2027-03-15', '2028-03-15'],
    ['15MAR27', '2027-03-15', '2027-03-27'],
    ['15.–19.03.2027', '2027-03-15', '2027-03-16'],
    ['15.-19.3.', '2027-03-19', '2027-03-16'],
    ['3月15日～19日', '2027-03-19', '2027-03-16'],
    ['7:30 in the evening', '19:30', '07:30'],
    ['à 15h', '15:00', '16:00'],
    ['kl. 14.30', '14:30', '14:00'],
    ['demain', '2027-03-11', '2027-03-12'],
    ['mañana', '2027-03-11', '2027-03-12'],
    ['明日', '2027-03-11', '2027-03-12'],
    ['So do I, on 2 April', '2027-04-02', '2027-03-14'],
    ['three nights from March 30', '2027-04-02', '2027-04-03'],
    ['tomorrow. Today is 2023-10-01', '2023-10-02', '2023-10-03'],
    ['at 4pm', '16:00', '04:00'],
    ['at 10 p.m.', '22:00:00', '10:00'],
    ['at 7:30', '19:30', '19:35'],
    ['at 09:00', '9 AM', '21:00'],
    ['from 2-4pm', '14:00', '15:00'],
    ['at noon', '12:00', '13:00'],
    ['at 5 in the afternoon', '17:00', '18:00'],
    ['a quarter to five', '16:45', '17:15'],
    ['um 14.30 Uhr', '14:30', '14:00'],
    ['à 14h30', '14:30', '15:30'],
    ['午後3時半', '15:30', '15:00'],
    ['in 2 hours', '11:00', '12:00'],
    ['at 09:00 for 3 hours', '12:00', '13:00'],
    ['March 15 at 4pm', '2027-03-15T16:00:00+01:00', '2027-03-15T17:00:00+01:00'],
    ['March 15 at 4pm EST', '2027-03-15T21:00:00Z', '2027-03-16T21:00:00Z'],
  ])('%j are a source for %s, and not for %s', async (message, right, wrong) => {
    expect([await refused({ message }, right), (await refused({ message }, wrong)).length]).toEqual([[], 1]);
  });

  it('follow the day on which they were said, or the one that the prompt gives', async () => {
    const earlier = [{ id: 'old', turn: 1, user_message: 'Tomorrow.', began_at: '2027-03-01T12:00:00Z', steps: [] }];
    expect(await refused({ earlier }, ['2027-03-02', '2027-03-11'])).toEqual(['2027-03-11']);
    expect(
      await refused({ message: 'Tomorrow.', prompt: 'The current time is 2024-05-15 15:00.' }, '2024-05-16'),
    ).toEqual([]);
  });

  it("move a result's date, and are cited", async () => {
    const run = follow({ message: 'Make it a day later.', result: '{"date":"2027-05-31"}' });
    expect(await run.traceCall({ date: '2027-06-01', other: '2027-06-02' }, undefined)).toMatchObject([
      { source: { kind: 'user', text: 'a day later' } },
      { source: null },
    ]);
  });
});

describe('a result', () => {
  it.each([
    ['["2027-03-15","2027-03-19"]', 'vom 15. bis 19. März', []],
    ['["2027-03-15","2027-03-19"]', 'vom 16. bis 19. März', ['16']],
    ['["2027-03-15","2027-03-19"]', 'March 15–18, 2027', ['18, 2027']],
    ['2027-03-05T14:30:00.000Z', 'on Friday, March 5 at 2:30 PM', []],
    ['2027-03-05T14:30:00.000Z', 'on March 6 at 2:30 AM', ['March 6', '2:30 AM']],
    ['2027-03-05T14:30:45Z', '5 Mar 2027, 14:30, in March 2027', []],
    ['2027-03-05', 'in April 2027', ['April 2027']],
    ['{"created":1804204800}', 'March 5, 2027', []],
    ['Open 09:00-17:30', 'from 9am to 5:30pm', []],
    ['It arrives tomorrow.', 'on 11 March', []],
    ['20 places', 'Up to 20 may apply, and 5 out of 10 do.', []],
    ['2027-05-19, 20 bags', 'May 19 and 20 bags', []],
  ])('%j leaves in %j the values %j', async (result, answer, values) => {
    expect(await flagged(result, answer)).toEqual(values);
  });

  it('is no source for the date that it repeats, and is one for the time beside it', async () => {
    const sources = { sent: { day: '2027-05-20', when: 'Friday' }, result: 'Friday, 20 May: 2027-05-20T14:30' };
    expect(await refused(sources, ['2027-05-20T14:30', '2027-03-12'])).toEqual(['2027-05-20', '2027-03-12']);
  });

  it('is a source for its day in any language and length, and for no other', async () => {
    const day = fc.date({ min: new Date('1990-01-01'), max: new Date('2040-01-01'), noInvalidDate: true });
    const locale = fc.constantFrom(...'en-US en-GB de fr es pt-BR it nl sv pl ru tr ja zh ko'.split(' '));
    const property = fc.asyncProperty(
      day,
      locale,
      fc.constantFrom('long', 'full'),
      async (date, language, dateStyle) => {
        const spelled = (time) => new Date(time).toLocaleDateString(language, { dateStyle, timeZone: 'UTC' } as any);
        const result = date.toISOString().slice(0, 10);
        expect(await flagged(result, spelled(date))).toEqual([]);
        expect(await refused({ result: spelled(date) }, result)).toEqual([]);
        expect(await flagged(result, spelled(date.getTime() + 86_400_000))).toHaveLength(1);
      },
    );
    await fc.assert(property, { seed: 24, numRuns: 150 });
  });
});
