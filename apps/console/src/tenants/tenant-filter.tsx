import type { ReactNode } from 'react';
import { changeQuery, useQuery } from '../routing/route.js';
import { useWorkspace } from '../shell/workspace.js';
import { SearchBox } from '../ui/search-box.js';

const choose = (tenant: string): void => changeQuery({ tenant });

/** Sets the address's `tenant`. There is none for a tenant's own staff, or where there are no tenants. */
export function TenantFilter({ isNeeded }: { isNeeded?: boolean }): ReactNode {
  const { tenant } = useQuery();
  const { hasTenants } = useWorkspace();
  return (isNeeded || hasTenants || tenant) && <SearchBox label="Tenant's id" value={tenant} onSearch={choose} />;
}
