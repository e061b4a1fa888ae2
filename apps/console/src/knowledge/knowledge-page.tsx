import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { api } from '../api/client.js';
import type { KnowledgeDocument } from '../api/types.js';
import { useLoad } from '../api/use-load.js';
import { PAGE_SIZE, type Pages, usePages } from '../api/use-pages.js';
import { useSlot } from '../api/use-stored.js';
import { useQuery } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { TenantFilter } from '../tenants/tenant-filter.js';
import { DeleteButton } from '../ui/delete-button.js';
import { FileButton } from '../ui/file-button.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { OutsideLink } from '../ui/markdown.js';
import { SearchBox } from '../ui/search-box.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { Tabs } from '../ui/tabs.js';
import { Passages } from './passages.js';
import { UploadList } from './upload-list.js';
import { addFile, type Shelf, underWay } from './uploads.js';

export function KnowledgePage(): ReactNode {
  const query = useQuery();
  const { data, error, reload } = useLoad(api.knowledge.bases);
  const bases = data?.items ?? [];
  const base = bases.find(({ name }) => name === query.base) ?? bases[0];
  const { account } = useWorkspace();
  const needsTenant = base?.per_tenant && !account.tenant;
  const tenant = needsTenant ? query.tenant : undefined;
  return (
    <Collection title="Knowledge" isWide>
      <Failure error={error} retry={reload} />
      {!data && !error && <Busy />}
      {data && !base && (
        <Empty icon="document" title="No knowledge bases yet">
          {account.tenant ? (
            'No agent here has documents of your own.'
          ) : (
            <>
              Declare one under <code>knowledge</code> in the config file, and list it in an agent's.
            </>
          )}
        </Empty>
      )}
      {base && (
        <>
          <div className="toolbar">
            <Tabs
              label="Base"
              name="base"
              choices={Object.fromEntries(bases.map(({ name }) => [name, name]))}
              chosen={base.name}
            />
            <p className="muted">{base.description}</p>
            {needsTenant && <TenantFilter isNeeded />}
          </div>
          {needsTenant && !tenant ? (
            <Empty icon="building" title="Each tenant has its own documents here">
              Type a tenant's id to see them.
            </Empty>
          ) : (
            <Base key={`${base.name} ${tenant}`} base={base.name} tenant={tenant} />
          )}
        </>
      )}
    </Collection>
  );
}

function Base({ base, tenant }: Shelf): ReactNode {
  const isAdmin = useHasRole('admin');
  const [search, setSearch] = useState('');
  const pages = usePages(
    useCallback((cursor?: string) => api.knowledge.list(base, { tenant, limit: PAGE_SIZE, cursor }), [base, tenant]),
  );
  const uploadCount = useSlot(underWay()).length;
  const { reload } = pages;
  // One that has left the list may have become a document.
  useEffect(() => void reload(), [uploadCount, reload]);
  return (
    <>
      <div className="toolbar">
        <SearchBox label="Search passages" value={search} onSearch={setSearch} />
        {isAdmin && (
          <FileButton
            className="button primary"
            onChoose={(files) => files.forEach((file) => addFile({ base, tenant }, file))}
          >
            <Icon name="plus" /> Upload
          </FileButton>
        )}
      </div>
      <UploadList shownBase={base} />
      {search ? (
        <Passages key={search} base={base} tenant={tenant} search={search} />
      ) : (
        <Documents base={base} tenant={tenant} pages={pages} />
      )}
    </>
  );
}

const COLUMNS: Column<KnowledgeDocument>[] = [
  {
    title: 'Document',
    kind: 'main',
    cell: ({ id, title, url }) => (
      <>
        <span>
          <OutsideLink href={url}>{title}</OutsideLink>
        </span>
        <span className="faint">{id}</span>
      </>
    ),
  },
  { title: 'Passages', kind: 'number', cell: ({ passages }) => passages.toLocaleString() },
  { title: 'Updated', cell: ({ updated_at }) => formatTime(updated_at) },
];

function Documents({ base, tenant, pages }: Shelf & { pages: Pages<KnowledgeDocument> }): ReactNode {
  const isAdmin = useHasRole('admin');
  const actions: Column<KnowledgeDocument> = {
    title: 'Actions',
    kind: 'actions',
    cell: ({ id, title }) => (
      <DeleteButton noun="document" onConfirm={() => api.knowledge.delete(base, id, { tenant }).then(pages.reload)}>
        Agents no longer find “{title}”.
      </DeleteButton>
    ),
  };
  const empty = (
    <Empty icon="document" title="No documents yet">
      {isAdmin ? 'Upload' : 'An admin can upload'} PDF, DOCX, HTML, Markdown, CSV or plain text. Front matter can give a
      document its title and link.
    </Empty>
  );
  const columns = isAdmin ? [...COLUMNS, actions] : COLUMNS;
  return <Table label="Documents" pages={pages} columns={columns} keyOf={({ id }) => id} empty={empty} />;
}
