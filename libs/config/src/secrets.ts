// Which values of the config file are kept out of logs, traces and errors.
import type { KeyPath } from './json-document.js';

export function holdsSecret([section, , field, name = '']: KeyPath): boolean {
  if (section === 'models' && field === 'headers') return true;
  if (field === 'env') return /auth|key|token|secret|cookie|pass|credential/i.test(String(name));
  return (
    field === 'apiKey' ||
    field === 'secret' ||
    (field === 'headers' && /auth|key|token|secret|cookie/i.test(String(name)))
  );
}

export function isSecretVariable(name: string): boolean {
  return /key|token|secret|password/i.test(name);
}

/** The secrets in the value at `keys`, in each form in which they may come back. */
export function secretsIn(value: string, keys: KeyPath): string[] {
  // A child may well be given a database's URL.
  const urlPassword = /(?<=:\/\/[^\s/:@]*):[^\s/]+@/.exec(value) ?? [];
  if (!holdsSecret(keys)) return [...urlPassword];
  // A child's output is logged line by line.
  return [value, value.replace(/^(Bearer |Basic |whsec_)/i, ''), ...value.split(/\r?\n/), ...urlPassword];
}
