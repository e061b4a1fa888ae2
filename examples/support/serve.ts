// The shop with its chat page. All that its backend does for the chat is to hand out a token.
import { fileURLToPath } from 'node:url';
import express from 'express';
import { build } from 'vite';
import { admin, url } from './admin.js';
import { startShop } from './shop.js';

const { PAGE_PORT = '8101' } = process.env;
const outDir = fileURLToPath(new URL('../../.cache/support-page', import.meta.url));

await build({
  root: fileURLToPath(new URL('page', import.meta.url)),
  logLevel: 'error',
  build: { outDir, emptyOutDir: true },
});
await startShop();
express()
  .get('/chat-token', async (_, response) => {
    // A real shop takes the customer from its own sign-in.
    const { access_token } = await admin.endUsers.createToken('customer-17', {
      name: 'Ada',
      private: { brand: 'hearth', refund_limit: 50 },
    });
    response.json({ url, token: access_token });
  })
  .use(express.static(outDir))
  .listen(Number(PAGE_PORT), '127.0.0.1', () => console.log(`The page is at http://127.0.0.1:${PAGE_PORT}/`));
