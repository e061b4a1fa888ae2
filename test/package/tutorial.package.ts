// Follows docs/tutorial.md from an empty folder: its commands, its files, and what it says to do in a browser.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { launchChromium } from '../browser/chromium.js';
import { button, chatOf, send } from '../browser/use-browser.js';
import { Child } from '../support/child.js';
import { freePort } from '../support/loopback.server.js';
import { until } from '../support/until.js';
import { INSTALL_MS, run } from './use-installed.js';

const BLOCK = /^(?:<!-- from (\S+) -->\n\n)?```(\w+)\n([^]*?)^```$/gm;
/** The commands that stay up, and what each prints once it is. */
const SERVERS = { 'npx agentcore dev': 'is running', 'node page.mjs': 'The page is at' };

const root = mkdtempSync(join(tmpdir(), 'agentcore-tutorial-'));
const folder = join(root, 'my-shop');
const [PORT, PAGE_PORT] = [String(await freePort()), String(await freePort())];
const servers: Child[] = [];
afterAll(async () => {
  await Promise.all(servers.map((server) => server.stop('SIGKILL')));
  rmSync(root, { recursive: true, force: true });
}, INSTALL_MS);

async function follow(tutorial: string): Promise<void> {
  const { PATH, HOME } = process.env;
  const ofNpm = Object.entries(process.env).filter(([name]) => /^npm_config_(registry|cache)|_CERTS$/i.test(name));
  const env = { PATH, HOME, ...Object.fromEntries(ofNpm), PORT, AGENTCORE_URL: `http://127.0.0.1:${PORT}` };
  let printed = '';
  for (const [, file, language, text] of tutorial.matchAll(BLOCK)) {
    const logged = servers[0]?.stderr.length;
    const ready = SERVERS[text!.trim()];
    if (file) writeFileSync(join(folder, basename(file)), text!);
    else if (language === 'text') expect(printed).toContain(text!.trim());
    else {
      const child = new Child('sh', ['-ec', text!], { cwd: folder, env });
      if (ready) servers.push(child);
      if (ready) await child.until(text!, () => child.stdout.includes(ready), 120);
      else expect({ ...(await child.exited(INSTALL_MS / 1000)), output: child.output }).toMatchObject({ code: 0 });
      printed = child.output;
    }
    const [dev] = servers;
    if (dev && (file?.endsWith('config.ts') || text!.includes('>> .env')))
      await dev.until('the reload', () => dev.stderr.slice(logged).includes('Reloaded'), 60);
  }
}

test(
  'the tutorial leads to a chat on a page, with a tool, an approval, a hook and a test',
  async () => {
    const tarball = (await run('.', 'npm', 'pack', '--pack-destination', root)).trim().split('\n').at(-1)!;
    mkdirSync(folder);
    await follow(
      readFileSync('docs/tutorial.md', 'utf8')
        .replace(/path\/to\/\S+\.tgz/, join(root, tarball))
        .replace(/\b8000\b/g, PORT)
        .replace(/\b3000\b/g, PAGE_PORT),
    );

    const browser = await launchChromium();
    try {
      const [shop, desk] = [await browser.newPage(), await browser.newPage()];
      await shop.goto(`http://127.0.0.1:${PAGE_PORT}`);
      await button(shop, 'Open chat').click();
      await send(shop, { message: 'Write a poem' });
      await chatOf(shop).getByText('I can only help with orders.').waitFor();
      await send(shop, { message: 'Refund 80 for order A-1001' });

      await desk.goto(`http://127.0.0.1:${PORT}/console/`);
      await desk.getByLabel('Email').fill('you@example.com');
      await desk.getByLabel('Password').fill('a long password');
      await desk.keyboard.press('Enter');
      await desk.getByRole('link', { name: /Inbox/ }).click();
      // The button ignores a press that comes as it appears.
      await until('the refund', async () => {
        if (await button(desk, 'Approve').isVisible())
          await button(desk, 'Approve')
            .click({ timeout: 1000 })
            .catch(() => undefined);
        return chatOf(shop).getByText('Refunded $80 of A-1001.').isVisible();
      });
    } finally {
      await browser.close();
    }
  },
  INSTALL_MS,
);
