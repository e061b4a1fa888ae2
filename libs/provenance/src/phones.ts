import { createRequire } from 'node:module';
import type * as PhoneNumbers from 'libphonenumber-js';
import type { Find, Mention } from './value.types.js';

const require = createRequire(import.meta.url);

/** These are the same with and without the prefixes for a country or an area. */
const LAST_DIGITS = 7;
const INTERNATIONAL = /^\(?(?:\+|00)/;
const DIALLED = /^[-+(). \d]+$/;

const lastDigitsKey = (text: string): string => `phone ${text.replace(/\D/g, '').slice(-LAST_DIGITS)}`;

/** What a source's number is found by. Only one that names its country can be written in another country's way. */
export function phoneKeysOf(text: string): string[] {
  return INTERNATIONAL.test(text) ? [lastDigitsKey(text)] : [];
}

/** The source's number that `text` dials, from its own country or from abroad. */
export function findPhone(text: string, find: Find): Mention | undefined {
  const mention = DIALLED.test(text) ? find(lastDigitsKey(text)) : undefined;
  if (!mention) return undefined;
  // Loaded here, since few servers ever get this far.
  const { parsePhoneNumberFromString } = require('libphonenumber-js') as typeof PhoneNumbers;
  const known = parsePhoneNumberFromString(mention.text.replace(INTERNATIONAL, '+'));
  if (!known) return undefined;
  const dialled = parsePhoneNumberFromString(text.replace(INTERNATIONAL, '+'), {
    defaultCallingCode: known.countryCallingCode,
  });
  return dialled?.number === known.number ? mention : undefined;
}
