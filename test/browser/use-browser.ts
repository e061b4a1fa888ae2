import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { AppProcess } from '../support/app-process.js';
import { Client } from '../support/client.js';
import type { Json } from '../support/json.js';
import type { Settings } from '../support/sandbox.js';
import { useSandbox } from '../support/use-sandbox.js';
import { launchChromium } from './chromium.js';

interface Options {
  settings?: Settings;
  /** The config file, given the address of the outside services. */
  config?: (outsideUrl: string) => Json;
}

export const PHONE: BrowserContextOptions = { viewport: { width: 375, height: 760 }, hasTouch: true, isMobile: true };

class Visit {
  page!: Page;
  /** A new member for each test. */
  user!: Client;
  /** The first account. */
  readonly admin = new Client(this);
  private app?: AppProcess;
  private browser?: Browser;
  private problems: string[] = [];
  private expected: RegExp[] = [];
  readonly sandbox = useSandbox({
    migrated: true,
    beforeStop: async () => void (await Promise.all([this.browser?.close(), this.app?.stop('SIGKILL')])),
  });

  constructor(private readonly options: Options) {
    beforeAll(async () => {
      this.sandbox.writeConfigFile(options.config?.(this.sandbox.outside.url) ?? {});
      this.browser = await launchChromium();
      await this.start();
      await this.admin.register({ username: 'Ada', email: 'ada@example.com' });
    }, 120_000);
    beforeEach(async () => {
      this.problems = [];
      this.expected = [];
      this.user = await new Client(this).register();
      this.page = await this.newBrowser();
    });
    afterEach(async () => {
      await Promise.all(this.browser!.contexts().map((context) => context.close()));
      expect(this.problems.filter((problem) => !this.expected.some((pattern) => pattern.test(problem)))).toEqual([]);
    });
  }

  get url(): string {
    return this.app!.url;
  }

  /** Opens an address of the console, signed in as `user`. */
  open(path = ''): Promise<Page> {
    return this.signIn(this.page, this.user, path);
  }

  /** The same in a browser of somebody's own. */
  async openAs(account: Client, path = '', options?: BrowserContextOptions): Promise<Page> {
    return this.signIn(await this.newBrowser(options), account, path);
  }

  async newStaff(username: string): Promise<Client> {
    const account = await new Client(this).register({ username });
    await this.admin.expect(200, 'patch', `/users/${(await account.get('/auth/me')).id}`, { role: 'staff' });
    return account;
  }

  async newEndUser(id: string, fields: Json = {}): Promise<Client> {
    const path = `/end-users/${encodeURIComponent(id)}/token`;
    return new Client(this, (await this.admin.expect(201, 'post', path, fields)).access_token);
  }

  /** Chromium reports each failed request as an error, even one that the page handles. */
  allow(pattern: RegExp): void {
    this.expected.push(pattern);
  }

  async stop(): Promise<void> {
    await this.app!.stop();
  }

  /** On the same port as before, if there was a before. */
  async start(settings?: Settings): Promise<void> {
    const PORT = this.app ? new URL(this.app.url).port : this.options.settings?.PORT;
    this.app = await AppProcess.spawn('cli', this.sandbox, { ...this.options.settings, ...settings, PORT });
    await this.app.healthy();
  }

  private async signIn(page: Page, { token }: Client, path: string): Promise<Page> {
    await page.addInitScript(`localStorage.setItem('agentcore.token', ${JSON.stringify(token)})`);
    await page.goto(`${this.url}/console/${path}`);
    return page;
  }

  private async newBrowser(options?: BrowserContextOptions): Promise<Page> {
    const { problems } = this;
    const context = await this.browser!.newContext({
      viewport: { width: 1400, height: 900 },
      locale: 'en-US',
      timezoneId: 'UTC',
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(20_000);
    context.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    context.on('weberror', (thrown) => problems.push(String(thrown.error().stack)));
    await context.addInitScript(
      `addEventListener('securitypolicyviolation', (event) => console.error('CSP', event.violatedDirective, event.blockedURI))`,
    );
    await context.route(
      ({ origin }) => origin !== this.url,
      (route) => {
        problems.push(`An outside request: ${route.request().url()}`);
        return route.abort();
      },
    );
    return context.newPage();
  }
}

/** Gives a test file the built server, and each test a fresh tab. A console error or an outside request fails it. */
export function useBrowser(options: Options = {}): Visit {
  return new Visit(options);
}

export async function send(page: Page, { message }: { message: string }): Promise<void> {
  await page.getByLabel('Message', { exact: true }).fill(message);
  await page.keyboard.press('Enter');
}

/** What axe-core has against the page as it is now, by WCAG 2.2 AA and its own best practices. */
export async function violationsOn(page: Page): Promise<string[]> {
  if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(axe.source);
  const options = { preload: false, resultTypes: ['violations'], rules: { 'target-size': { enabled: true } } };
  const violations = await page.evaluate<axe.Result[]>(
    `axe.run(${JSON.stringify(options)}).then((all) => all.violations)`,
  );
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** The page's faults of access and width, light and dark. With SCREENSHOTS set to a folder, it saves a picture of each. */
export async function faultsOn(page: Page, name: string): Promise<string[]> {
  const faults = await page
    .locator('html, .scroller')
    .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map(() => 'too wide'));
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    faults.push(...(await violationsOn(page)));
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
  return faults;
}

/** Presses twice at one place on the screen, as a hand does: the second time after the page has answered the first. */
export async function doubleClick(target: Locator, answered: () => Promise<unknown>): Promise<void> {
  const { mouse } = target.page();
  await target.click({ trial: true });
  const { x, y, width, height } = (await target.boundingBox())!;
  await mouse.click(x + width / 2, y + height / 2);
  await answered();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

export async function chooseFiles(opener: Locator, files: Record<string, string>): Promise<void> {
  const [chooser] = await Promise.all([opener.page().waitForEvent('filechooser'), opener.click()]);
  await chooser.setFiles(
    Object.entries(files).map(([name, text]) => ({
      name,
      mimeType: 'application/octet-stream',
      buffer: Buffer.from(text),
    })),
  );
}

export async function downloadFrom(opener: Locator): Promise<string> {
  const [download] = await Promise.all([opener.page().waitForEvent('download'), opener.click()]);
  return readFileSync(await download.path(), 'utf8');
}

export const link = (page: Page | Locator, name: string) => page.getByRole('link', { name, exact: true });
export const rowOf = (page: Page, hasText: string) => page.getByRole('row').filter({ hasText });
export const button = (page: Page | Locator, name: string) => page.getByRole('button', { name, exact: true });
export const chatOf = (page: Page) => page.getByRole('log');
export const detailOf = (page: Page) => page.getByRole('region', { name: 'Step' });
