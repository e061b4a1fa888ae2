import type { Page } from 'agentcore/client';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { ActionButton } from '../ui/action-button.js';
import { DeleteButton } from '../ui/delete-button.js';
import { formatSize } from '../ui/format.js';
import { saveFile } from '../ui/save-file.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';

type StoredFile = Awaited<ReturnType<typeof api.files.upload>>;

const loadFiles = (cursor?: string): Promise<Page<StoredFile>> => api.files.list({ limit: PAGE_SIZE, cursor });

export function OwnFiles(): ReactNode {
  const pages = usePages(loadFiles);
  const columns: Column<StoredFile>[] = [
    {
      title: 'File',
      kind: 'main',
      cell: ({ name, media_type }) => (
        <>
          <span className="plain">{name}</span>
          <span className="faint">{media_type}</span>
        </>
      ),
    },
    { title: 'Size', kind: 'number', cell: ({ size }) => formatSize(size) },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ id, name }) => (
        <>
          <ActionButton onPress={async () => saveFile(name, await api.files.download(id))}>Download</ActionButton>
          <DeleteButton noun="file" onConfirm={() => api.files.delete(id).then(pages.reload)}>
            “{name}” is deleted for good. Where it was attached, it can no longer be opened or read by an agent.
          </DeleteButton>
        </>
      ),
    },
  ];
  const empty = (
    <Empty icon="clip" title="No files yet">
      What you attach to a message, and what tools make for you, is listed here.
    </Empty>
  );
  return <Table label="Files" pages={pages} columns={columns} keyOf={({ id }) => id} empty={empty} />;
}
