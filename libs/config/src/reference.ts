const NAME_AND_DEFAULT = /^(\w+)(?:(:?-)([^{]*))?$/;

/**
 * Reads the inside of `${NAME}`, `${NAME:-default}` or `${NAME-default}` as sh does: with the colon, an empty variable
 * counts as unset. Gives nothing for any other form.
 */
export function readReference(
  inside: string,
  read: (name: string) => string | undefined,
): { name: string; value?: string } | undefined {
  const [, name, operator, fallback] = NAME_AND_DEFAULT.exec(inside) ?? [];
  if (!name) return undefined;
  const found = read(name);
  return { name, value: found === '' && operator === ':-' ? fallback : (found ?? fallback) };
}
