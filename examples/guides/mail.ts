import { AgentCore } from 'agentcore/client';
import { admin, url } from './connect.js';

async function onMail(mail: { id: string; threadId: string; from: string; text: string }): Promise<string> {
  const { access_token: token } = await admin.endUsers.createToken(mail.from);
  const sender = new AgentCore({ url, token });
  const session = await sender.sessions.create({ agent: 'support', chat_id: mail.threadId });
  const { run_id } = await sender.runs.create(session.id, { message: mail.text }, { idempotencyKey: mail.id });
  return run_id;
}

const mail = { id: 'm1', threadId: 't1', from: 'ada@example.com', text: 'Where is my kettle?' };
console.log('A mail that comes twice makes one run:', (await onMail(mail)) === (await onMail(mail)));
