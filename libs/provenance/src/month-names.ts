const WITH_SHORT_NAMES = ['en', 'de', 'de-AT', 'fr', 'es', 'pt', 'it', 'nl'];
export const LANGUAGES = [...WITH_SHORT_NAMES, ...'da sv nb fi pl cs sk ro el tr ru uk id ar he hi th'.split(' ')];

export interface MonthName {
  month: number;
  /** Only English puts the month before its day. */
  isEnglish: boolean;
  /** In another language it may well be a word, as "out" and "set" are. */
  isShort: boolean;
}

// Made when first needed, since that takes longer than a run's other checks together.
let names: Map<string, MonthName> | undefined;

export function monthNamed(word: string): MonthName | undefined {
  return (names ??= allNames()).get(folded(word));
}

function allNames(): Map<string, MonthName> {
  const all = new Map([['sept', { month: 9, isEnglish: true, isShort: true }]]);
  for (const length of ['long', 'short'] as const) {
    for (const language of length === 'long' ? LANGUAGES : WITH_SHORT_NAMES) {
      const format = new Intl.DateTimeFormat(language, {
        day: 'numeric',
        month: length,
        calendar: 'gregory',
        timeZone: 'UTC',
      });
      for (let month = 1; month <= 12; month += 1) {
        const name = folded(
          format.formatToParts(Date.UTC(2001, month - 1, 1)).find(({ type }) => type === 'month')?.value ?? '',
        );
        if (!all.has(name)) all.set(name, { month, isEnglish: language === 'en', isShort: length === 'short' });
      }
    }
  }
  return all;
}

/** People leave out accents. */
function folded(word: string): string {
  const lowered = word.toLowerCase();
  return /^[a-z]*$/.test(lowered) ? lowered : lowered.normalize('NFD').replace(/[\u0300-\u036f.]/g, '');
}
