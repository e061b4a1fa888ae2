import { createRequire } from 'node:module';
import type * as PhoneNumbers from 'libphonenumber-js';
import { withPlainCharacters } from './plain-characters.js';
import type { Find, Mention } from './value.types.js';

const require = createRequire(import.meta.url);
/** Loaded when it is needed, since few servers ever get that far. */
const parse = (text: string, options?: { defaultCallingCode: string }): PhoneNumbers.PhoneNumber | undefined =>
  (require('libphonenumber-js') as typeof PhoneNumbers).parsePhoneNumberFromString(
    text.replace(INTERNATIONAL, '+'),
    options,
  );

/** These are the same with and without the prefixes for a country or an area. */
const LAST_DIGITS = 6;
const INTERNATIONAL = /^\(?(?:\+|00)/;
const DIALLED = /^[-+()./\s\d]+$/;

const lastDigitsOf = (text: string): string => text.replace(/\D/g, '').slice(-LAST_DIGITS);
const groupsOf = (text: string): string => text.match(/\d+/g)?.join(' ') ?? '';

/** What a source's number is found by. */
export function phoneKeyOf(text: string): string {
  return `${INTERNATIONAL.test(text) ? 'international' : 'national'} ${lastDigitsOf(text)}`;
}

/** The source's number that `written` dials. */
export function findPhone(written: string, find: Find): Mention | undefined {
  const text = withPlainCharacters(written);
  if (!DIALLED.test(text)) return undefined;
  const international = find(`international ${lastDigitsOf(text)}`);
  const known = international && parse(international.text);
  if (known && parse(text, { defaultCallingCode: known.countryCallingCode })?.number === known.number)
    return international;

  // A country's code may be added only to a number that is written as that country writes its own.
  const national = INTERNATIONAL.test(text) ? find(`national ${lastDigitsOf(text)}`) : undefined;
  const dialled = national && parse(text);
  return dialled?.isValid() && groupsOf(dialled.formatNational()) === groupsOf(national?.text ?? '')
    ? national
    : undefined;
}
