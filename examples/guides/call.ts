import { createAgentCore, z } from 'agentcore';

const core = await createAgentCore({ config: { agents: { classifier: { prompt: 'Label the ticket.' } } } });

const { output, error } = await core.run('classifier', {
  message: 'My parcel is late.',
  schema: z.object({ label: z.enum(['billing', 'delivery', 'other']) }),
  idempotencyKey: 'label 4711',
});
console.log(output?.label ?? error); // An error with the offline model, which writes no JSON.

await core.close();
