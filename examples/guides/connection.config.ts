import { defineConfig } from 'agentcore';

export default defineConfig({
  connections: {
    github: {
      per: 'user',
      authorizeUrl: 'https://github.com/login/oauth/authorize',
      tokenUrl: 'https://github.com/login/oauth/access_token',
      clientId: 'your-app',
      clientSecret: '${GITHUB_SECRET}',
      scopes: ['repo'],
    },
  },
  httpTools: {
    open_issue: { description: 'Open an issue.', url: 'https://shop.example/issues', connection: 'github' },
  },
  agents: { support: { tools: ['open_issue'], public: true } },
});
