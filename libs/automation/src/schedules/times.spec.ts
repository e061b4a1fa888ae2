import { expect, test } from '@jest/globals';
import { timesAfter } from './times.js';

/** Each from the one before, as the scheduler finds them. */
function firings(cron, from, count) {
  const times: string[] = [];
  for (let now = new Date(from); times.length < count;) {
    const [time] = timesAfter({ cron, at: null, timezone: 'Europe/Berlin' }, now, 1);
    times.push(time!.toISOString().slice(5, 16));
    now = new Date(time!.getTime() + 300);
  }
  return times;
}

test('a time that the clocks repeat fires once', () => {
  expect(firings('30 2 * * *', '2027-10-30T12:00:00Z', 2)).toEqual(['10-31T00:30', '11-01T01:30']);
  expect(firings('30 2,14 * * *', '2027-10-30T22:00:00Z', 2)).toEqual(['10-31T00:30', '10-31T13:30']);
});

test('a time that the clocks skip fires after the jump', () => {
  expect(firings('30 2 * * *', '2027-03-27T12:00:00Z', 2)).toEqual(['03-28T01:00', '03-29T00:30']);
});

test('no time is ever in the past, within a repeated hour too', () => {
  for (let minutes = 0; minutes < 240; minutes += 7) {
    const now = new Date(Date.parse('2027-10-30T23:00:00Z') + minutes * 60_000);
    const [time] = timesAfter({ cron: '*/10 * * * *', at: null, timezone: 'Europe/Berlin' }, now, 1);
    expect(time!.getTime()).toBeGreaterThan(now.getTime());
  }
});
