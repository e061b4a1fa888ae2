import type { Settings } from '../api/types.js';

const SINGLE_VALUES = ['system_prompt', 'model', 'grounding', 'memory'] as const;

/** What a form changed from `before` to `after`, as an update of `stored`. Another tab's changes since then stay. */
export function changesTo(stored: Settings, before: Settings, after: Settings): Partial<Settings> {
  const changed = SINGLE_VALUES.filter((name) => before[name] !== after[name]);
  const changes: Partial<Settings> = Object.fromEntries(changed.map((name) => [name, after[name]]));
  const added = after.tools_enabled.filter((name) => !before.tools_enabled.includes(name));
  const removed = before.tools_enabled.filter((name) => !after.tools_enabled.includes(name));
  if (!added.length && !removed.length) return changes;
  const kept = stored.tools_enabled.filter((name) => !removed.includes(name));
  return { ...changes, tools_enabled: [...new Set([...kept, ...added])] };
}
