/** Whether a list of tools has this one, by its name or as `server__*`. */
export function isListedIn(list: readonly string[], name: string): boolean {
  return list.some((listed) => listed === name || (listed.endsWith('__*') && name.startsWith(listed.slice(0, -1))));
}
