import { AgentCoreError } from 'agentcore/client';
import { useRef } from 'react';
import { api } from '../api/client.js';
import { newKey } from '../api/new-key.js';
import type { Schedule } from '../api/types.js';
import { useStored } from '../api/use-stored.js';

export type Body = Parameters<typeof api.schedules.create>[0];

/** Makes one schedule of a form, however often it is saved. So does the same form filled in again, while no answer has come. */
export function useCreateOnce(): (body: Body) => Promise<Schedule> {
  const [unconfirmed, setUnconfirmed] = useStored<{ json: string; key: string } | null>('new schedule', null);
  const formsKey = useRef<string>(undefined);
  return async (body) => {
    const json = JSON.stringify(body);
    formsKey.current ??= unconfirmed?.json === json ? unconfirmed.key : newKey();
    const key = formsKey.current;
    setUnconfirmed(() => ({ json, key }));
    const schedule = await api.schedules.create(body, { idempotencyKey: key }).catch((error: unknown) => {
      if (!(error instanceof AgentCoreError) || error.code !== 'idempotency_conflict') throw error;
      // An earlier try made it, and the form has been changed since.
      return api.schedules.update((error.details as { schedule_id: string }).schedule_id, body);
    });
    setUnconfirmed(() => null);
    return schedule;
  };
}
