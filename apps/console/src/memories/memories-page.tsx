import { type ReactNode, useCallback, useState } from 'react';
import { api } from '../api/client.js';
import { useList } from '../api/use-load.js';
import { Highlighted } from '../receipts/highlighted.js';
import type { SectionRoute } from '../routing/route.js';
import { AddForm, Collection, Item } from '../shell/collection.js';
import { DeleteButton } from '../ui/delete-button.js';
import { SearchBox } from '../ui/search-box.js';
import { Empty, Failure, ListState } from '../ui/states.js';

const MOST_FOUND = 20;

export function MemoriesPage({ id: memoryId, find }: SectionRoute): ReactNode {
  const [query, setQuery] = useState('');
  const loadPage = useCallback(
    (cursor?: string) => (query ? api.memory.search({ q: query, limit: MOST_FOUND }) : api.memory.list({ cursor })),
    [query],
  );
  const list = useList(loadPage, memoryId);
  const isGone = memoryId && !query && list.data?.every(({ id }) => id !== memoryId);

  const add = async (content: string): Promise<void> => {
    await api.memory.create({ content });
    setQuery('');
    await list.reload();
  };

  return (
    <Collection
      title="Memories"
      about="Facts that all your sessions share. A run recalls those that bear on its message."
    >
      <AddForm label="New memory" placeholder="A fact, such as: I live in Lima." verb="Add" onAdd={add} />
      <SearchBox label="Search memories" value={query} onSearch={setQuery} />
      <Failure error={list.error} retry={list.reload} />
      {query && list.data?.length === MOST_FOUND && (
        <p className="faint">These are the best {MOST_FOUND} matches. Add words to find others.</p>
      )}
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
      {!list.error && <ListState list={list} />}
    </Collection>
  );
}
