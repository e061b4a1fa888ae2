import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import { newKey } from '../api/new-key.js';
import type { Workflow } from '../api/types.js';
import { Link } from '../routing/link.js';
import { navigate } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { Dialog } from '../ui/dialog.js';
import { Field, Input } from '../ui/form.js';
import { Empty } from '../ui/states.js';
import { type Column, Rows } from '../ui/table.js';
import { agentNameOf } from './agent-name.js';
import { InputField, parseInput } from './input-field.js';

export function WorkflowsPage(): ReactNode {
  const { workflows } = useWorkspace();
  const isAdmin = useHasRole('admin');
  const [starting, setStarting] = useState<string>();
  const columns: Column<Workflow>[] = [
    {
      title: 'Workflow',
      kind: 'main',
      cell: ({ name, description }) => (
        <>
          <span>{name}</span>
          <span className="faint">{description}</span>
        </>
      ),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ name }) => (
        <>
          <Link className="button" to={{ page: 'conversations', query: { agent: agentNameOf(name) } }}>
            Runs
          </Link>
          {isAdmin && (
            <button type="button" className="button" onClick={() => setStarting(name)}>
              Start
            </button>
          )}
        </>
      ),
    },
  ];

  return (
    <Collection title="Workflows" isWide>
      {workflows.length ? (
        <Rows label="Workflows" rows={workflows} columns={columns} keyOf={({ name }) => name} />
      ) : (
        <Empty icon="trace" title="No workflows yet">
          A workflow is a function in your config whose steps survive a crash, and can wait for an approval.
        </Empty>
      )}
      {starting && <StartDialog workflow={starting} onClose={() => setStarting(undefined)} />}
    </Collection>
  );
}

function StartDialog({ workflow, onClose }: { workflow: string; onClose: () => void }): ReactNode {
  const [input, setInput] = useState('{}');
  const [endUser, setEndUser] = useState('');
  // A second press, after an answer that was lost, starts nothing more.
  const [idempotencyKey] = useState(newKey);
  const start = async (): Promise<void> => {
    const body = { input: parseInput(input), end_user: endUser.trim() || undefined };
    const { session_id, run_id } = await api.workflows.start(workflow, body, { idempotencyKey });
    navigate({ page: 'session', sessionId: session_id, runId: run_id });
  };

  return (
    <Dialog title={`Start ${workflow}`} verb="Start" onConfirm={start} onClose={onClose}>
      <InputField workflow={workflow} value={input} onChange={setInput} />
      <Field label="End user's id (optional)">
        <Input value={endUser} onChange={setEndUser} />
      </Field>
    </Dialog>
  );
}
