// The shop with its two chat pages. All that its backend does for the chat is to hand out a token.
import { fileURLToPath } from 'node:url';
import express from 'express';
import { build } from 'vite';
import { admin, url } from './admin.js';
import { startShop } from './shop.js';

const { PAGE_PORT = '8101' } = process.env;
const outDir = fileURLToPath(new URL('../../.cache/support-page', import.meta.url));
const root = fileURLToPath(new URL('page', import.meta.url));

process.env.VITE_AGENTCORE_URL = url;
await build({
  root,
  logLevel: 'error',
  build: { outDir, emptyOutDir: true, rolldownOptions: { input: [`${root}/index.html`, `${root}/use-chat.html`] } },
});
await startShop();
express()
  .get('/chat-token', async (_, response) => {
    // A real shop takes the customer from its own sign-in.
    const { access_token } = await admin.endUsers.createToken('customer-17', {
      name: 'Ada',
      private: { brand: 'hearth', refund_limit: 50 },
    });
    response.json({ access_token });
  })
  .use(express.static(outDir))
  .listen(Number(PAGE_PORT), '127.0.0.1', () => console.log(`The page is at http://127.0.0.1:${PAGE_PORT}/`));
