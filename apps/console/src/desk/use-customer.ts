import { useCallback } from 'react';
import { api } from '../api/client.js';
import { useLoad } from '../api/use-load.js';
import { useHasRole } from '../shell/workspace.js';

const VISITORS_ID = /^visitor-([\da-f]{4})[\da-f-]{32}$/;

interface Customer {
  /** Their id, until a name is known. */
  name?: string;
  /** Such as "customer-1 · plan: gold". */
  details: string;
}

/** `end_user` is null for an account's session. */
export function useCustomer({ end_user: id, tenant }: { end_user: string | null; tenant?: string }): Customer {
  const isStaff = useHasRole('staff');
  const { data } = useLoad(
    useCallback(async () => (isStaff && id ? api.endUsers.get(id, { tenant }) : undefined), [id, tenant, isStaff]),
  );
  const details = [
    data?.name ? id : '',
    tenant,
    ...Object.entries(data?.attributes ?? {}).map((entry) => entry.join(': ')),
  ];
  return { name: data?.name ?? id?.replace(VISITORS_ID, 'Visitor $1'), details: details.filter(Boolean).join(' · ') };
}
