import { AgentCore } from 'agentcore/client';

export const { AGENTCORE_URL: url = 'http://127.0.0.1:8000' } = process.env;
const ADMIN = { email: 'admin@example.com', password: 'only for this example' };

/** The first account of an empty database is its admin. */
async function signIn(): Promise<string> {
  const { auth } = new AgentCore({ url });
  return (await auth.logIn(ADMIN).catch(() => auth.register(ADMIN))).access_token;
}

/** The team's backend, which has an admin's rights. */
export const admin = new AgentCore({ url, token: process.env.AGENTCORE_KEY ?? (await signIn()) });
