import type { Page } from 'agentcore/client';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { ApiKey } from '../api/types.js';
import { useList } from '../api/use-load.js';
import { AddForm, Collection, Item } from '../shell/collection.js';
import { CopyButton } from '../ui/copy-button.js';
import { DeleteButton } from '../ui/delete-button.js';
import { Icon } from '../ui/icon.js';
import { Empty, ListState } from '../ui/states.js';

const loadKeys = (cursor?: string): Promise<Page<ApiKey>> => api.apiKeys.list({ cursor });

type NewKey = ApiKey & { key: string };

export function KeysPage(): ReactNode {
  const list = useList(loadKeys);
  const [made, setMade] = useState<NewKey>();
  const create = (name: string): Promise<void> => api.apiKeys.create({ name }).then(setMade).then(list.reload);
  const revoke = async (id: string): Promise<void> => {
    await api.apiKeys.delete(id);
    if (id === made?.id) setMade(undefined);
    await list.reload();
  };

  return (
    <Collection
      title="API keys"
      about="A key is a bearer token for your own programs. It can do all that you can, until you revoke it."
    >
      <AddForm label="Name of the new key" placeholder="A name, such as: backend" verb="Create key" onAdd={create} />
      {made && (
        <section className="callout good" role="status" aria-label="New key">
          <h3>
            <Icon name="key" /> Copy this key now. It won't be shown again.
          </h3>
          <div className="secret block">
            <code>{made.key}</code>
            <CopyButton text={made.key} label="Copy the key" />
          </div>
        </section>
      )}
      <ul className="items card" aria-label="API keys">
        {list.data?.map(({ id, name, created_at }) => (
          <Item
            key={id}
            createdAt={created_at}
            action={
              <DeleteButton verb="Revoke" noun="key" onConfirm={() => revoke(id)}>
                Whatever uses “{name}” stops working at once.
              </DeleteButton>
            }
          >
            {name}
          </Item>
        ))}
      </ul>
      {list.data?.length === 0 && (
        <Empty icon="key" title="No keys yet">
          Create one to call the API from a script or a backend.
        </Empty>
      )}
      <ListState list={list} />
    </Collection>
  );
}
