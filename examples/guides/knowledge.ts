import { admin } from './connect.js';

await admin.knowledge.put('help', 'delivery', { title: 'Delivery', text: 'Delivery takes 2 to 4 days.' });

const run = await admin.agents.run('support', { message: 'How long does delivery take?' });
for (const { ref, title } of run.citations ?? []) {
  console.log(`${title}: ${(await admin.runs.citation(run.run_id, ref)).text}`);
}
