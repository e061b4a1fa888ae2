// Which values of the environment and the config file are kept from models, logs, traces and errors.
import { unescape } from 'node:querystring';
import type { KeyPath } from './json-document.js';

const SECRET_NAME = /auth|key|token|secret|cookie|pass|credential/i;
/** Such a variable says where a secret is, or holds the half that is no secret. */
const HARMLESS_NAME = /public|publishable|author(?!i[sz])|_(url|uri|path|file|dir|domain|host|sock)$/i;
const SECRET_PARAMETER = /^(sig|signature|code|appid)$/i;
/** A word, a pair such as `created_at`, or a count. */
const PLAIN_WORD = /^(\p{Lu}?\p{Ll}{1,15}|\p{Lu}{1,16}|(?=.{1,14}$)[a-z]+[_-][a-z]+|[1-9]\d?0*)$/u;
const LOOKS_RANDOM = /^(?=.*\d)(?=.*[a-z])[\w.~%+=-]{20,}$/i;

/** Whether the config's key is a place for a credential, whatever it holds. */
export function holdsSecret([section, , field, name = '']: KeyPath): boolean {
  if (field === 'headers') return section === 'models' || SECRET_NAME.test(String(name));
  return field === 'apiKey' || field === 'secret';
}

/** The secrets in a variable. Its name alone does not make a plain word one, which would be blanked in every result. */
export function secretsOfVariable(name: string, value: string): string[] {
  const isSecret = SECRET_NAME.test(name) && !HARMLESS_NAME.test(name) && !PLAIN_WORD.test(value);
  return [...(isSecret ? formsOf(value) : []), ...secretsInAddress(value)];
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
  if (!/^https?:\/\/\S+$/.test(value) || !URL.canParse(value)) return secrets;
  const { pathname, search } = new URL(value);
  if (pathname.split('/').some((segment) => LOOKS_RANDOM.test(segment))) secrets.push(pathname);
  for (const [pair, name = '', sent = ''] of search.matchAll(/([^?&=]+)=([^&]+)/g)) {
    const isNamed = SECRET_NAME.test(name) || SECRET_PARAMETER.test(name);
    if (isNamed && !PLAIN_WORD.test(sent)) secrets.push(sent, unescape(sent));
    if (isNamed || LOOKS_RANDOM.test(sent)) secrets.push(pair);
  }
  return secrets;
}
