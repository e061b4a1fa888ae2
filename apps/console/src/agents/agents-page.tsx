import './agents.css';
import type { ReactNode } from 'react';
import { Link } from '../routing/link.js';
import type { SectionRoute } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import { useWorkspace } from '../shell/workspace.js';
import { formatCount } from '../ui/format.js';
import { Empty } from '../ui/states.js';
import { AgentPage } from './agent-page.js';

export function AgentsPage({ id }: SectionRoute): ReactNode {
  const { account, agents } = useWorkspace();
  const agent = agents.find(({ name }) => name === id);
  if (agent) return <AgentPage agent={agent} />;
  return (
    <Collection
      title="Agents"
      about={
        account.tenant
          ? 'Open an agent to try it.'
          : 'Agents are defined in the config file. Open one to read it, or to try it.'
      }
    >
      {id && <p className="notice warning">The config file has no agent called {id}.</p>}
      <div className="agents">
        {agents.map(({ name, description, version, tools, public: isPublic }) => (
          <Link key={name} className="card" to={{ page: 'agents', id: name }}>
            <h2>
              <span className="clipped">{name}</span> {isPublic && <span className="badge good">Public</span>}
            </h2>
            <p className="muted">{description}</p>
            <span className="faint">
              {tools && `${formatCount(tools.length, 'tool')} · `}version <code>{version.slice(0, 8)}</code>
            </span>
          </Link>
        ))}
      </div>
      {!agents.length && (
        <Empty icon="model" title="No agents yet">
          Add one under <code>agents</code> in the config file, or run <code>agentcore init</code> for an example.
        </Empty>
      )}
    </Collection>
  );
}
