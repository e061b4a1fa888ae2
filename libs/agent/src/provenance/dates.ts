export const YEAR = '(?:1[89]|2[01])\\d\\d';
const MONTH = '(?:0?[1-9]|1[0-2])';
const DAY = '(?:[12]\\d|3[01]|0?[1-9])';
const NTH = `${DAY}(?:st|nd|rd|th)?`;
const MONTH_NAME =
  '(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)';
const TIME = '(?:[01]?\\d|2[0-4]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?(?:z|[-+]\\d\\d:?\\d\\d| ?[ap]m)?';

/** A date or a time of day, as a pattern to be matched without regard to case. */
export const DATE = [
  `${YEAR}[-/.]${MONTH}[-/.]${DAY}(?:t${TIME})?`,
  `${YEAR}-(?:0[1-9]|1[0-2])`,
  `(?:${DAY}[-/.]${MONTH}|${MONTH}[-/.]${DAY})[-/.]${YEAR}`,
  `(?:${DAY}/${MONTH}|${MONTH}/${DAY})/\\d\\d`,
  `${MONTH_NAME}\\.? (?:${YEAR}|${NTH}(?:-${NTH})?(?:,? ${YEAR})?)`,
  `${NTH}(?: of |[- ])${MONTH_NAME}(?:,?[- ]${YEAR})?`,
  TIME,
].join('|');
