// Starts the desk, schedules the workflow, and says how many tickets have a label.
import { setTimeout as sleep } from 'node:timers/promises';
import { admin, url } from '../support/admin.js';
import { startDesk } from './desk.js';

const { tickets, server } = await startDesk(Number(process.env.DESK_PORT ?? 8200));
await admin.schedules.create({ workflow: 'triage', at: new Date(Date.now() + 2000).toISOString() });
console.log(`The labels will wait for you at ${url}/console/inbox`);

const count = (isWanted: (labels: string[]) => boolean): number =>
  tickets.filter(({ labels }) => isWanted(labels)).length;
while (count((labels) => !labels.length)) await sleep(500);
console.log(`${count((labels) => labels.length === 1)} of ${tickets.length} tickets have exactly one label.`);
server.close();
