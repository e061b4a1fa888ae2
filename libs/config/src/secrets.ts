// Which values of the environment and the config file are kept from models, logs, traces and errors.
import { unescape } from 'node:querystring';
import type { KeyPath } from './json-document.js';

const SECRET_NAME = /(key|token|secret|cookie|pass(wd|word|phrase)?|_pwd|credential)s?(?![a-z])|auth(orization)?$/i;
const SECRET_HEADER = /auth|key|token|secret|cookie/i;
/** Such a variable says where a secret is, or holds the half that is no secret. */
const HARMLESS_NAME = /(public|publishable)_?key|_(url|uri|path|file|dir|domain|host|sock)$/i;
/** As in `SORT_KEY`, "key" by itself need not mean a credential. */
const SURELY_SECRET_NAME = /api|access|private|signing|encryption|token|secret|pass|pwd|credential|auth/i;
const SECRET_PARAMETER = /^(sig|signature|code|appid)$/i;
/** A word, or a count. */
const PLAIN_WORD = /^(\p{Lu}?\p{Ll}{1,15}|\p{Lu}{1,16}|[1-9]\d?0*)$/u;
const WORD_IN_A_PHRASE = /^(?=.*[aeiouy])[a-z]{2,12}$/i;
const LOOKS_RANDOM = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}-/i;
const ADDRESS = /^https?:\/\/\S+$/;

function isSecret(name: string, value: string): boolean {
  if (!SECRET_NAME.test(name) || HARMLESS_NAME.test(name) || PLAIN_WORD.test(value)) return false;
  const isPhrase = value.split(/[_ -]|(?<=[a-z])(?=[A-Z])/).every((word) => WORD_IN_A_PHRASE.test(word));
  return SURELY_SECRET_NAME.test(name) || !isPhrase;
}

/** Whether the config's key is a place for a credential, whatever it holds. */
export function holdsSecret([section, , field, name = '']: KeyPath): boolean {
  if (field === 'headers') return section === 'models' || SECRET_HEADER.test(String(name));
  return field === 'apiKey' || field === 'secret' || field === 'clientSecret';
}

/** The secrets in a variable. Its name alone does not make a plain word one, which would be blanked in every result. */
export function secretsOfVariable(name: string, value: string): string[] {
  return [...(isSecret(name, value) && !ADDRESS.test(value) ? formsOf(value) : []), ...secretsInAddress(value)];
}

/** The secrets in the config's value at `keys`. */
export function secretsIn(value: string, keys: KeyPath): string[] {
  const [, , field, name = ''] = keys;
  if (field === 'env') return secretsOfVariable(String(name), value);
  return [...(holdsSecret(keys) ? formsOf(value) : []), ...secretsInAddress(value)];
}

/** Each form in which a secret may come back. A child's output is logged line by line. */
function formsOf(secret: string): string[] {
  return [secret, secret.replace(/^(Bearer |Basic |whsec_)/i, ''), ...secret.split(/\r?\n/)];
}

/** What may also be a word or an id is given with what surrounds it in the address. */
function secretsInAddress(value: string): string[] {
  const [password] = /(?<=:\/\/[^\s/:@]*):[^\s/]+@/.exec(value) ?? [];
  const secrets = password ? [password] : [];
  if (!ADDRESS.test(value) || !URL.canParse(value)) return secrets;
  const { username, pathname, search } = new URL(value);
  if (username && !password) secrets.push(`${username}@`);
  if (LOOKS_RANDOM.test(pathname)) secrets.push(pathname);
  for (const [pair, name = '', sent = ''] of search.matchAll(/([^?&=]+)=([^&]+)/g)) {
    const isNamed = SECRET_NAME.test(name) || SECRET_PARAMETER.test(name);
    if (isSecret(SECRET_PARAMETER.test(name) ? 'secret' : name, sent)) secrets.push(sent, unescape(sent));
    if (isNamed || LOOKS_RANDOM.test(sent)) secrets.push(pair);
  }
  return secrets;
}

// A shorter value, such as the "none" that local servers take for a key, would blank out ordinary words.
const MIN_SECRET_LENGTH = 8;

/** Gives the function that blanks these values in a text. */
export function blankerOf(secrets: (string | undefined)[]): (text: string) => string {
  const spellings = secrets
    .filter((secret): secret is string => secret !== undefined && secret.length >= MIN_SECRET_LENGTH)
    // Log lines and spans are JSON, in which a quote or a backslash is escaped.
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((shown, secret) => shown.replaceAll(secret, '[redacted]'), text);
}
