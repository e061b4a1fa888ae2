import { admin } from './connect.js';

const { run_id } = await admin.workflows.start('welcome', { input: { name: 'Ann' } });

for await (const { event, data } of admin.runs.stream(run_id)) {
  // Staff would do this in the console.
  if (event === 'needs_approval') await admin.approvals.decide(run_id, data.payload.call_id, { approved: true });
  if (event === 'tool_result') console.log('Done:', data.payload.step);
  if (event === 'final_answer') console.log(data.payload.output);
}
