import type { Page } from 'agentcore/client';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { Tenant } from '../api/types.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { Link } from '../routing/link.js';
import { Collection } from '../shell/collection.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { ActionButton } from '../ui/action-button.js';
import { DeleteButton } from '../ui/delete-button.js';
import { formatCost } from '../ui/format.js';
import { Icon, IconButton } from '../ui/icon.js';
import { saveFile } from '../ui/save-file.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { TenantDialog } from './tenant-dialog.js';

const loadTenants = (cursor?: string): Promise<Page<Tenant>> => api.tenants.list({ limit: PAGE_SIZE, cursor });
const formatTokens = (tokens: number): string => tokens.toLocaleString();

async function saveExport(id: string): Promise<void> {
  saveFile(`tenant-${id}.json`, JSON.stringify(await api.tenants.export(id), null, 2));
}

function Spent({
  used,
  budget,
  format,
}: {
  used: number;
  budget: number | null;
  format: (amount: number) => ReactNode;
}): ReactNode {
  return (
    <>
      {budget !== null && used >= budget && <span className="badge danger">Spent</span>} {format(used)}
      {budget !== null && <span className="faint"> of {format(budget)}</span>}
    </>
  );
}

const COLUMNS: Column<Tenant>[] = [
  {
    title: 'Tenant',
    kind: 'main',
    cell: ({ id, name }) => (
      <>
        <Link to={{ page: 'conversations', query: { tenant: id } }}>{name ?? id}</Link>
        <span className="faint">{name && id}</span>
      </>
    ),
  },
  {
    title: 'Tokens',
    kind: 'number',
    cell: (tenant) => <Spent used={tenant.used_tokens} budget={tenant.monthly_tokens} format={formatTokens} />,
  },
  {
    title: 'Cost',
    kind: 'number',
    cell: (tenant) => <Spent used={tenant.used_usd} budget={tenant.monthly_usd} format={formatCost} />,
  },
];

export function TenantsPage(): ReactNode {
  const isAdmin = useHasRole('admin');
  const { reloadCatalog } = useWorkspace();
  const pages = usePages(loadTenants);
  const [edited, setEdited] = useState<Tenant | 'new'>();
  const reload = (): Promise<void> => reloadCatalog().then(pages.reload);
  const actions: Column<Tenant> = {
    title: 'Actions',
    kind: 'actions',
    cell: (tenant) => (
      <>
        <IconButton icon="edit" label="Edit tenant" onClick={() => setEdited(tenant)} />
        <ActionButton onPress={() => saveExport(tenant.id)}>Export</ActionButton>
        <DeleteButton verb="Erase" noun="tenant" onConfirm={() => api.tenants.delete(tenant.id).then(reload)}>
          The end users, accounts, conversations, documents, schedules and credentials of {tenant.id} are deleted for
          good.
        </DeleteButton>
      </>
    ),
  };
  const add = isAdmin && (
    <button type="button" className="button primary" onClick={() => setEdited('new')}>
      <Icon name="plus" /> Add tenant
    </button>
  );
  const empty = (
    <Empty icon="building" title="No tenants yet">
      A company appears here once a token or an account names it.
    </Empty>
  );
  return (
    <Collection
      title="Tenants"
      about="The companies that use your product, with what each has used in this UTC month."
      isWide
      actions={add}
    >
      <Table
        label="Tenants"
        pages={pages}
        columns={isAdmin ? [...COLUMNS, actions] : COLUMNS}
        keyOf={({ id }) => id}
        empty={empty}
      />
      {edited && (
        <TenantDialog
          tenant={edited === 'new' ? undefined : edited}
          onSaved={reload}
          onClose={() => setEdited(undefined)}
        />
      )}
    </Collection>
  );
}
