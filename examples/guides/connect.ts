import { AgentCore } from 'agentcore/client';

export const url = process.env.AGENTCORE_URL ?? 'http://127.0.0.1:8000';

// Your backend has an admin's API key.
export const admin = new AgentCore({ url, token: process.env.AGENTCORE_KEY });

// It makes a token for each customer, which their browser may hold.
const { access_token } = await admin.endUsers.createToken('customer-17', { name: 'Ada' });
export const customer = new AgentCore({ url, token: access_token });
