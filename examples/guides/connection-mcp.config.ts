import { defineConfig } from 'agentcore';

export default defineConfig({
  connections: { jira: { per: 'user' } },
  mcpServers: { jira: { url: 'https://jira.example/mcp', connection: 'jira', approval: true } },
  agents: { planner: { tools: ['jira__*'] } },
});
