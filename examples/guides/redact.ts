import { admin } from './connect.js';

const run = await admin.agents.run('support', { message: 'My card is 4242 4242 4242 4242, with PIN 1234.' });

const [stored] = (await admin.sessions.messages(run.session_id)).items;
console.log(stored?.content);
