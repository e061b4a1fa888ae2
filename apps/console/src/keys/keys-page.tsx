import type { Page } from 'agentcore/client';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { ApiKey } from '../api/types.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { AddForm, Collection } from '../shell/collection.js';
import { CopyButton } from '../ui/copy-button.js';
import { DeleteButton } from '../ui/delete-button.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { type NewKey, useCreateKey } from './use-create-key.js';

const loadKeys = (cursor?: string): Promise<Page<ApiKey>> => api.apiKeys.list({ limit: PAGE_SIZE, cursor });

/** A key without a prefix is from before uses were recorded. */
function describeUse({ prefix, last_used_at }: ApiKey): string {
  if (last_used_at) return `Last used ${formatTime(last_used_at)}`;
  return prefix ? 'Never used' : 'No recorded use';
}

export function KeysPage(): ReactNode {
  const pages = usePages(loadKeys);
  const [made, setMade] = useState<NewKey>();
  const createKey = useCreateKey();
  const create = (name: string): Promise<void> =>
    createKey(name.trim())
      .then(setMade)
      .finally(() => void pages.reload());
  const revoke = async (id: string): Promise<void> => {
    await api.apiKeys.delete(id);
    if (id === made?.id) setMade(undefined);
    await pages.reload();
  };
  const columns: Column<ApiKey>[] = [
    {
      title: 'Key',
      kind: 'main',
      cell: ({ name, prefix, created_at }) => (
        <>
          <span>{name}</span>
          <span className="faint">
            {prefix && <code>{prefix}… </code>}Created {formatTime(created_at)}
          </span>
        </>
      ),
    },
    { title: 'Use', cell: describeUse },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ id, name }) => (
        <DeleteButton verb="Revoke" noun="key" onConfirm={() => revoke(id)}>
          Whatever uses “{name}” stops working at once.
        </DeleteButton>
      ),
    },
  ];
  const empty = (
    <Empty icon="key" title="No keys yet">
      Create one to call the API from a script or a backend.
    </Empty>
  );

  return (
    <Collection
      title="API keys"
      isWide
      about="A key is a bearer token for your own programs. It can do all that you can, until you revoke it."
    >
      <AddForm label="Name of the new key" placeholder="A name, such as: backend" verb="Create key" onAdd={create} />
      {made && (
        <section className="callout good" role="status" aria-label="New key">
          <h2>
            <Icon name="key" /> Copy this key now. It won't be shown again.
          </h2>
          <div className="secret block">
            <code>{made.key}</code>
            <CopyButton text={made.key} label="Copy the key" />
          </div>
        </section>
      )}
      <Table label="API keys" pages={pages} columns={columns} keyOf={({ id }) => id} empty={empty} />
    </Collection>
  );
}
