// A shop's page on another origin, with the widget under a strict Content-Security-Policy.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import type { BrowserContextOptions, Page } from 'playwright-core';
import type { Client } from '../support/client.js';
import type { Json } from '../support/json.js';
import { freePort } from '../support/loopback.server.js';
import { button, chatOf, useBrowser } from './use-browser.js';

const port = await freePort();
const origin = `http://127.0.0.1:${port}`;
const parameters = { type: 'object' };
const TOOLS = ['refund_order', 'cancel_order', 'change_address', 'pick_date'];

function configWith(url: string): Json {
  const tool = (more: Json): Json => ({
    description: 'A tool.',
    url: `${url}/shop`,
    parameters,
    approval: true,
    ...more,
  });
  const support = { public: true, handoff: true, askUser: true, tools: TOOLS, knowledge: ['help'], dailyTokens: 1e9 };
  return {
    httpTools: {
      refund_order: tool({ background: true }),
      cancel_order: tool({ approver: 'user' }),
      change_address: tool({}),
    },
    clientTools: { pick_date: { description: 'Let the customer pick a day.' } },
    knowledge: { help: { description: 'The help centre.' } },
    agents: { support: { ...support, visitors: true, acceptClientTools: true, onBusy: 'steer' } },
  };
}

export function useWidget() {
  const visit = useBrowser({ config: configWith, settings: { ALLOWED_ORIGINS: origin } });
  const { model, outside } = visit.sandbox;
  const shop = { customerId: '', tokenFields: {} as Json, tokensGiven: 0, body: '', direction: 'ltr' };
  const script = (attributes: string): string => `<script src="${visit.url}/widget.js" ${attributes}></script>`;
  let customers = 0;

  const server = createServer(async ({ url, headers }, response) => {
    if (url === '/token') {
      shop.tokensGiven += 1;
      const fields = { ...shop.tokenFields, visitor_token: headers['x-visitor-token'] };
      const made = await visit.admin.request('post', `/end-users/${shop.customerId}/token`, fields).catch(() => null);
      return response.writeHead(made?.status ?? 502).end(made?.text);
    }
    const sources = `script-src ${visit.url}; connect-src 'self' ${visit.url}; img-src 'self' ${visit.url}`;
    const policy = `default-src 'none'; ${sources}; require-trusted-types-for 'script'`;
    response.writeHead(200, { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': policy });
    const head =
      '<title>Shop</title><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">';
    return response.end(
      `<!doctype html><html lang="en" dir="${shop.direction}">${head}<main><h1>Shop</h1></main>${shop.body}`,
    );
  });
  beforeAll(() => once(server.listen(port, '127.0.0.1'), 'listening'));
  afterAll(() => void server.close().closeAllConnections());
  beforeEach(() => {
    const body = script('data-agent="support" data-token-url="/token"');
    Object.assign(shop, {
      customerId: `customer-${++customers}`,
      tokenFields: {},
      tokensGiven: 0,
      body,
      direction: 'ltr',
    });
    outside.on('POST /shop', () => ({ body: 'Done.' }));
  });

  async function load(page: Page): Promise<Page> {
    await page.context().route(`${origin}/**`, (route) => route.continue());
    await page.goto(origin);
    return page;
  }

  /** The shop's page with its chat open: in the test's tab, or in a browser of its own. */
  async function openChat(where: Page | BrowserContextOptions = visit.page): Promise<Page> {
    const page = await load('goto' in where ? where : await visit.openAs(visit.user, 'account', where));
    await button(page, 'Open chat').click();
    return page;
  }

  /** The same customer, as another of their devices. */
  const customer = (): Promise<Client> => visit.newEndUser(shop.customerId);

  return { visit, model, outside, shop, script, load, openChat, customer };
}

export const shows = (page: Page, text: string | RegExp) => chatOf(page).getByText(text).waitFor();
export const press = (page: Page, name: string) => button(page, name).last().click();
export const messagesOn = (page: Page) => chatOf(page).getByRole('article').allTextContents();
