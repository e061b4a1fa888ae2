/** Whether a list of tools has this one, by its name or as `server__*`. */
export function isListedIn(list: readonly string[], name: string): boolean {
  // No server's name holds two underscores.
  return list.includes(name) || (name.includes('__') && list.includes(`${name.slice(0, name.indexOf('__'))}__*`));
}
