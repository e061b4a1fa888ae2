import { admin } from './connect.js';

const schedule = await admin.schedules.create({
  agent: 'support',
  end_user: 'customer-17',
  message: 'Tell the customer where their open orders are.',
  cron: '0 7 * * 1',
  timezone: 'Europe/Berlin',
});
console.log(new Date(schedule.next_at!).toLocaleString('en', { weekday: 'long', timeZone: 'Europe/Berlin' }));

await admin.schedules.update(schedule.id, { paused: true });
