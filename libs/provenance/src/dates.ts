export const YEAR = '(?:1[89]|2[01])\\d\\d';
const MONTH = '(?:0?[1-9]|1[0-2])';
const DAY = '(?:[12]\\d|3[01]|0?[1-9])';
const NTH = `${DAY}(?:st|nd|rd|th)?`;
const MONTH_NAME =
  '(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)';
// German, French, Spanish, Portuguese, Italian and Dutch, which all put the day first.
const OTHER_MONTH_NAME =
  '(?:januari?|janvier|enero|janeiro|gennaio|februari?|février|febrero|fevereiro|febbraio|märz|mars|mar[zç]o|maart|' +
  'aprile?|a[vb]ril|maio?|mayo|maggio|mei|ju[nl]io?|juin|juillet|ju[nl]ho|giugno|luglio|august(?:us)?|août|agosto|' +
  '(?:se[pt]?t|nov|d[eéi][cz])i?emb(?:er|r[eo])|o[ckut]t[ou]b(?:er|r[eo]))';
const HOUR = '(?:[01]?\\d|2[0-4])';
const TIME = `${HOUR}:[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?(?:z|[-+]\\d\\d:?\\d\\d| [-+][01]\\d[03]0| ?[ap]m)?`;
export const COMPACT_DATE = `${YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\\d|3[01])`;

/** What comes before a further day of one month: "May 19 or ", "May 19th, 20th and ". */
export const BEFORE_FURTHER_DAY = new RegExp(
  `\\b${MONTH_NAME}\\.? (?:${NTH}(?:, |,? (?:and|or|to|through|[-–&]) )){1,6}$`,
  'i',
);
export const IS_DAY = new RegExp(`^${DAY}$`);

/** A date or a time of day, as a pattern to be matched without regard to case. */
export const DATE = [
  `${YEAR}[-/.]${MONTH}[-/.]${DAY}(?:t${TIME})?`,
  `${YEAR}-(?:0[1-9]|1[0-2]|q[1-4]|w[0-5]\\d)`,
  `${COMPACT_DATE}t\\d{4}(?:\\d\\d)?z?`,
  `${YEAR}[年년](?: ?${MONTH}[月월](?: ?${DAY}[日号일])?)?|${MONTH}[月월] ?${DAY}[日号일]`,
  `(?:${DAY}[-/.]${MONTH}|${MONTH}[-/.]${DAY})[-/.]${YEAR}`,
  `(?:${DAY}/${MONTH}|${MONTH}/${DAY})/\\d\\d`,
  `${MONTH_NAME}\\.? (?:${YEAR}|${NTH}(?:-${NTH})?(?:,? ${YEAR})?)`,
  `(?:0[1-9]|1[0-2])/${YEAR}|q[1-4] ${YEAR}`,
  `${NTH}(?:-${NTH})?(?: of |[- ])${MONTH_NAME}(?:,?[- ]${YEAR})?`,
  `${DAY}(?:\\.|er)? (?:de )?${OTHER_MONTH_NAME}(?: (?:de )?${YEAR})?`,
  // "app.ts:14:30" is a line and a column.
  `(?<!\\.[a-z]{1,4}:)${TIME}`,
  `${HOUR}h[0-5]\\d`,
].join('|');
