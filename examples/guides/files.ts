import { customer } from './connect.js';

const file = await customer.files.upload(new Blob(['item,price\nKettle,80']), 'sales.csv');

const session = await customer.sessions.create({ agent: 'support' });
const { run_id } = await customer.runs.create(session.id, { message: 'Count the rows.', attachments: [file.id] });

for await (const { event, data } of customer.runs.stream(run_id)) {
  const made = event === 'final_answer' && data.payload.attachments?.[0];
  if (made) console.log(made.name, await (await customer.files.download(made.id)).text());
}
