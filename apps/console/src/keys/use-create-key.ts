import { api } from '../api/client.js';
import type { ApiKey } from '../api/types.js';
import { useStored } from '../api/use-stored.js';

export type NewKey = ApiKey & { key: string };

interface Attempt {
  name: string;
  /** The ids of the keys with that name that there were before it. */
  namesakes: string[];
}

/** A key whose answer was lost can never be shown. So when the same name is tried again, it is revoked first. */
export function useCreateKey(): (name: string) => Promise<NewKey> {
  const [unconfirmed, setUnconfirmed] = useStored<Attempt | null>('new key', null);
  return async (name) => {
    const namesakes = (await api.apiKeys.list()).items.filter((key) => key.name === name);
    const lost = unconfirmed?.name === name && namesakes.findLast(({ id }) => !unconfirmed.namesakes.includes(id));
    if (lost && !lost.last_used_at) await api.apiKeys.delete(lost.id);
    setUnconfirmed(() => ({ name, namesakes: namesakes.map(({ id }) => id) }));
    const made = await api.apiKeys.create({ name });
    setUnconfirmed(() => null);
    return made;
  };
}
