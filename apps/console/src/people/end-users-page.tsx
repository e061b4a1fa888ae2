import { type ReactNode, useCallback } from 'react';
import { api } from '../api/client.js';
import type { EndUser } from '../api/types.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { Link } from '../routing/link.js';
import { changeQuery, useQuery } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import { useHasRole } from '../shell/workspace.js';
import { TenantFilter } from '../tenants/tenant-filter.js';
import { ActionButton } from '../ui/action-button.js';
import { DeleteButton } from '../ui/delete-button.js';
import { formatTime } from '../ui/format.js';
import { saveFile } from '../ui/save-file.js';
import { SearchBox } from '../ui/search-box.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';

const COLUMNS: Column<EndUser>[] = [
  {
    title: 'End user',
    kind: 'main',
    cell: ({ id, name, tenant, attributes }) => (
      <>
        <Link to={{ page: 'conversations', query: { end_user: id, tenant } }}>{name ?? id}</Link>
        <span className="faint">
          {[
            ...(name ? [id] : []),
            ...(tenant ? [tenant] : []),
            ...Object.entries(attributes).map((entry) => entry.join(': ')),
          ].join(' · ')}
        </span>
      </>
    ),
  },
  { title: 'First seen', cell: ({ created_at }) => formatTime(created_at) },
];

const search = (q: string): void => changeQuery({ q });

async function saveExport(id: string, tenant?: string): Promise<void> {
  saveFile(`end-user-${id}.json`, JSON.stringify(await api.endUsers.export(id, { tenant }), null, 2));
}

export function EndUsersPage(): ReactNode {
  const { q, tenant } = useQuery();
  const isAdmin = useHasRole('admin');
  const pages = usePages(
    useCallback((cursor?: string) => api.endUsers.list({ q, tenant, limit: PAGE_SIZE, cursor }), [q, tenant]),
  );
  const actions: Column<EndUser> = {
    title: 'Actions',
    kind: 'actions',
    cell: ({ id, name, tenant }) => (
      <>
        <ActionButton onPress={() => saveExport(id, tenant)}>Export</ActionButton>
        <DeleteButton
          verb="Erase"
          noun="end user"
          onConfirm={() => api.endUsers.delete(id, { tenant }).then(pages.reload)}
        >
          The conversations, memories and files of {name ? `${name} (${id})` : id} are deleted for good, and their runs
          stop.
        </DeleteButton>
      </>
    ),
  };
  const empty =
    (q ?? tenant) ? (
      <Empty icon="search" title="No end user matches">
        Try a part of their id or their name.
      </Empty>
    ) : (
      <Empty icon="people" title="No end users yet">
        A customer appears here once your backend has made a token for them, or they come with one from your sign-in.
      </Empty>
    );
  return (
    <Collection title="End users" isWide>
      <div className="toolbar">
        <SearchBox label="Search by id or name" value={q} onSearch={search} />
        <TenantFilter />
      </div>
      <Table
        label="End users"
        pages={pages}
        columns={isAdmin ? [...COLUMNS, actions] : COLUMNS}
        keyOf={({ id, tenant }) => JSON.stringify([id, tenant])}
        empty={empty}
      />
    </Collection>
  );
}
