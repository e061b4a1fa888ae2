import { admin } from './connect.js';

const run = await admin.agents.run('support', { message: 'Refund 80, please.', end_user: 'customer-17' });
console.log(run.status);

for (const call of (await admin.approvals.list()).items) {
  console.log(call.end_user, 'wants', call.name, call.arguments);
  await admin.approvals.decide(call.run_id, call.call_id, { approved: true, arguments: { amount: 60 } });
}

for await (const { event, data } of admin.runs.stream(run.run_id)) {
  if (event === 'tool_result') console.log(data.payload.result);
}
