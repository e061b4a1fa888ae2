import { createHash } from 'node:crypto';

const MAX_LENGTH = 64;
const HASH_LENGTH = 8;

export const prefixOf = (server: string): string => `${server}__`;

/**
 * Gives each of a server's tools a name that providers accept. The order of the list plays no part, so every process
 * arrives at the same names. One that is too long or not unique ends in a hash of the server's own name for it.
 */
export function nameTools(server: string, own: string[], isTaken: (name: string) => boolean): Map<string, string> {
  const plainOf = (name: string): string => prefixOf(server) + name.replace(/[^\w-]/gu, '_');
  const uses = new Map<string, number>();
  for (const plain of own.map(plainOf)) uses.set(plain, (uses.get(plain) ?? 0) + 1);

  return new Map(
    own.map((name) => {
      const plain = plainOf(name);
      const isItsOwn = plain === prefixOf(server) + name || uses.get(plain) === 1;
      if (isItsOwn && plain.length <= MAX_LENGTH && !isTaken(plain)) return [name, plain];
      const hash = createHash('sha256').update(name).digest('hex').slice(0, HASH_LENGTH);
      return [name, `${plain.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${hash}`];
    }),
  );
}
