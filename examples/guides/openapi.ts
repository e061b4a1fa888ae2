import { admin } from './connect.js';

const { items } = await admin.tools.list();
for (const { name, description } of items) if (name.startsWith('shop__')) console.log(name, description);
