import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { Agent } from '../api/types.js';
import { Link } from '../routing/link.js';
import { navigate } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { Facts, Part, TextPart } from '../trace/parts.js';
import { Dialog } from '../ui/dialog.js';
import { Field, Input } from '../ui/form.js';
import { formatCost } from '../ui/format.js';
import { Icon } from '../ui/icon.js';

export function AgentPage({ agent }: { agent: Agent }): ReactNode {
  const { account, models, tools } = useWorkspace();
  const isStaff = useHasRole('staff');
  const isAdmin = useHasRole('admin');
  const { name, agents = [], knowledge = [] } = agent;
  const facts = {
    Version: agent.version,
    Model: agent.model ?? models.find((model) => model.default)?.name,
    'Open to': agent.public ? `End users${agent.visitors ? ' and visitors' : ''}` : 'Accounts only',
    'Hands over to staff': agent.handoff ? 'yes' : undefined,
    Grounding: agent.grounding,
    Answers: agent.answers,
    Memory: agent.memory ? 'on' : 'off',
    "Clients' own tools": agent.accept_client_tools ? 'accepted' : undefined,
    'Iterations a run': agent.max_iterations,
    'Tokens a run': agent.max_tokens,
    "A user's tokens a day": agent.daily_tokens_per_user,
    "A user's cost a day": agent.daily_usd_per_user && formatCost(agent.daily_usd_per_user),
  };

  return (
    <Collection title={name} about={agent.description}>
      <div className="toolbar">
        <Link className="button primary" to={{ page: 'new', query: { agent: name } }}>
          Try it
        </Link>
        {isAdmin && (agent.public ?? account.tenant) && <TryAsEndUser agent={name} />}
        <Link className="button" to={{ page: 'conversations', query: { agent: name } }}>
          Its conversations
        </Link>
      </div>
      {!account.tenant && (
        <div className="definition card">
          <Facts facts={facts} />
        </div>
      )}
      <TextPart level={2} title="Prompt" text={agent.prompt} />
      <TextPart level={2} title="Functions in your code" text={agent.functions?.join('\n')} />
      {agent.tools?.[0] && (
        <Part level={2} title="Tools">
          <ul className="items card">
            {agent.tools.map((toolName) => {
              const tool = tools.find((candidate) => candidate.name === toolName);
              return (
                <li key={toolName}>
                  <div>
                    <code>{toolName}</code>
                    <p className="faint plain">{tool?.description}</p>
                  </div>
                  {tool?.approval && <span className="badge warning">May need approval</span>}
                </li>
              );
            })}
          </ul>
        </Part>
      )}
      {agents[0] && (
        <Part level={2} title="Hands work to">
          <div className="toolbar">
            {agents.map((id) => (
              <Link key={id} className="tag" to={{ page: 'agents', id }}>
                <Icon name="model" /> {id}
              </Link>
            ))}
          </div>
        </Part>
      )}
      {knowledge[0] && (
        <Part level={2} title="Searches">
          <div className="toolbar">
            {knowledge.map((base) =>
              isStaff ? (
                <Link key={base} className="tag" to={{ page: 'knowledge', query: { base } }}>
                  <Icon name="document" /> {base}
                </Link>
              ) : (
                <span key={base} className="tag">
                  <Icon name="document" /> {base}
                </span>
              ),
            )}
          </div>
        </Part>
      )}
      <TextPart
        level={2}
        title="Output schema"
        text={agent.output_schema && JSON.stringify(agent.output_schema, null, 2)}
      />
    </Collection>
  );
}

async function startAs(agent: string, endUser: string): Promise<void> {
  if (!endUser) throw new Error("The end user's id can't be empty.");
  await api.endUsers.createToken(endUser);
  navigate({ page: 'new', query: { agent, end_user: endUser } });
}

function TryAsEndUser({ agent }: { agent: string }): ReactNode {
  const [id, setId] = useState<string>();
  return (
    <>
      <button type="button" className="button" onClick={() => setId('test-user')}>
        <Icon name="eye" /> Try as an end user
      </button>
      {id !== undefined && (
        <Dialog
          title="Try as an end user"
          verb="Start"
          onConfirm={() => startAs(agent, id.trim())}
          onClose={() => setId(undefined)}
        >
          <Field label="End user's id">
            <Input required value={id} onChange={setId} />
          </Field>
          <p className="muted">Bound tools get this id. If nobody has it yet, your first message makes the end user.</p>
        </Dialog>
      )}
    </>
  );
}
