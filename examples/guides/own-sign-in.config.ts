import { defineConfig } from 'agentcore';

export default defineConfig({
  endUsers: {
    jwksUrl: 'https://login.example/.well-known/jwks.json',
    issuer: 'https://login.example/',
    audience: 'shop',
    attributeClaims: ['plan'],
  },
});
