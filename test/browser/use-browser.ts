import { afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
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

class Visit {
  page!: Page;
  /** A new account for each test. */
  user!: Client;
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
    }, 120_000);
    beforeEach(() => this.openTab());
    afterEach(async () => {
      await this.page.context().close();
      expect(this.problems.filter((problem) => !this.expected.some((pattern) => pattern.test(problem)))).toEqual([]);
    });
  }

  get url(): string {
    return this.app!.url;
  }

  /** Opens an address of the console, signed in as `user`. */
  async open(path = ''): Promise<Page> {
    await this.page.addInitScript(`localStorage.setItem('agentcore.token', ${JSON.stringify(this.user.token)})`);
    await this.page.goto(`${this.url}/console/${path}`);
    return this.page;
  }

  /** Chromium reports each failed request as an error, even one that the page handles. */
  allow(pattern: RegExp): void {
    this.expected.push(pattern);
  }

  async stop(): Promise<void> {
    await this.app!.stop();
  }

  /** On the same port as before, if there was a before. */
  async start(): Promise<void> {
    const PORT = this.app && new URL(this.app.url).port;
    this.app = await AppProcess.spawn('cli', this.sandbox, { ...this.options.settings, PORT });
    await this.app.healthy();
  }

  private async openTab(): Promise<void> {
    const problems: string[] = (this.problems = []);
    this.expected = [];
    this.user = await new Client(this).register();
    const context = await this.browser!.newContext({ viewport: { width: 1400, height: 900 }, locale: 'en-US' });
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
    this.page = await context.newPage();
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

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const chatOf = (page: Page) => page.getByRole('log');
export const detailOf = (page: Page) => page.getByRole('region', { name: 'Step' });
