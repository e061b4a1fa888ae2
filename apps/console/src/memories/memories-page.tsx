import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { api } from '../api/client.js';
import { useList } from '../api/use-load.js';
import { Highlighted } from '../receipts/highlighted.js';
import { AddForm, Collection, Item } from '../shell/collection.js';
import { DeleteButton } from '../ui/delete-button.js';
import { Input } from '../ui/form.js';
import { Icon } from '../ui/icon.js';
import { Empty, ListState } from '../ui/states.js';

const TYPING_PAUSE_MS = 250;

export function MemoriesPage({ memoryId, find }: { memoryId?: string; find?: string }): ReactNode {
  const [typed, setTyped] = useState('');
  const [query, setQuery] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const loadPage = useCallback(
    (cursor?: string) => (query ? api.memory.search({ q: query, limit: 20 }) : api.memory.list({ cursor })),
    [query],
  );
  const list = useList(loadPage, memoryId);
  const isGone = memoryId && !typed && list.data?.every(({ id }) => id !== memoryId);

  const add = async (content: string): Promise<void> => {
    await api.memory.create({ content });
    setTyped('');
    await list.reload();
  };

  return (
    <Collection
      title="Memories"
      about="Facts that all your sessions share. A run recalls those that bear on its message."
    >
      <AddForm label="New memory" placeholder="A fact, such as: I live in Lima." verb="Add" onAdd={add} />
      <div className="search">
        <Icon name="search" />
        <Input type="search" aria-label="Search memories" placeholder="Search" value={typed} onChange={setTyped} />
      </div>
      {isGone && <p className="notice warning">The memory that this address names has been deleted or replaced.</p>}
      <ul className="items card" aria-label="Memories">
        {list.data?.map(({ id, content, created_at }) => (
          <Item
            key={id}
            createdAt={created_at}
            isLinked={id === memoryId}
            action={
              <DeleteButton noun="memory" onConfirm={() => api.memory.delete(id).then(list.reload)}>
                {content}
              </DeleteButton>
            }
          >
            <Highlighted text={content} find={id === memoryId ? find : undefined} />
          </Item>
        ))}
      </ul>
      {list.data?.length === 0 && (
        <Empty icon="memory" title={query ? 'No memory matches' : 'No memories yet'}>
          {query ? 'Try other words.' : 'Add one here, or tell the agent to remember something.'}
        </Empty>
      )}
      <ListState list={list} />
    </Collection>
  );
}
