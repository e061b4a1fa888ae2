import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { beforeAll } from '@jest/globals';
import type { Type } from '@nestjs/common';
import { CodeDocument, loadConfig } from '#config';
import { startAll } from '../../apps/cli/src/start-all.js';
import { Client, newEmail, PASSWORD } from './client.js';
import type { Json } from './json.js';
import type { Sandbox, Settings } from './sandbox.js';
import { useSandbox } from './use-sandbox.js';

export interface ServerOptions {
  settings?: Settings;
  /** The config file, which may hold the sandbox's addresses. */
  config?: (sandbox: Sandbox) => Json;
  /** A config in code, in place of the file. */
  codeConfig?: (sandbox: Sandbox) => Json;
  /** Extra Nest modules, such as one with tools. */
  imports?: Type[];
}

class TestServer {
  private app?: Awaited<ReturnType<typeof startAll>>;
  readonly sandbox = useSandbox({ migrated: true, beforeStop: () => this.stop() });
  readonly model = this.sandbox.model;
  readonly outside = this.sandbox.outside;
  /** Has no token. */
  readonly guest = new Client(this);
  /** The first account, and so the admin. */
  readonly user = new Client(this);

  constructor(private readonly options: ServerOptions) {
    beforeAll(async () => {
      if (options.config) this.sandbox.writeConfigFile(options.config(this.sandbox));
      await this.boot();
      await this.user.register();
    }, 120_000);
  }

  get url(): string {
    return this.app!.url;
  }

  /** A provider of the running application. */
  get<T>(token: Type<T> | (abstract new (...args: never[]) => T)): T {
    return this.app!.get(token as Json);
  }

  newUser(fields?: Json): Promise<Client> {
    return new Client(this).register(fields);
  }

  async newAccount(role: string, tenant?: string): Promise<Client> {
    if (tenant) {
      const { email } = await this.user.expect(201, 'post', '/users', {
        email: newEmail(),
        password: PASSWORD,
        role,
        tenant,
      });
      return new Client(this, (await this.guest.logIn(email).expect(200)).body.access_token);
    }
    const account = await this.newUser();
    await this.user.expect(200, 'patch', `/users/${(await account.get('/auth/me')).id}`, { role });
    return account;
  }

  async newEndUser(fields: Json = {}, id: string = randomUUID()): Promise<Client & { id: string }> {
    const { access_token } = await this.user.expect(201, 'post', `/end-users/${encodeURIComponent(id)}/token`, fields);
    return Object.assign(new Client(this, access_token), { id });
  }

  /** Starts again on the same data, with these settings over the file's own. */
  async restart(settings?: Settings): Promise<void> {
    await this.stop();
    await this.boot(settings);
  }

  private async boot(settings?: Settings): Promise<void> {
    const variables = this.sandbox.settings({ LOG_LEVEL: 'error', ...this.options.settings, ...settings });
    const inCode = this.options.codeConfig?.(this.sandbox);
    const { CONFIG_FILE } = variables;
    const given = inCode ?? (CONFIG_FILE?.endsWith('.ts') ? (await import(resolve(CONFIG_FILE))).default : undefined);
    const path = inCode ? join(this.sandbox.folder, 'agentcore.config.ts') : resolve(CONFIG_FILE ?? '');
    const document = given && new CodeDocument(path, given);
    this.app = await startAll(loadConfig(variables, document), { imports: this.options.imports });
  }

  private async stop(): Promise<void> {
    const { app } = this;
    this.app = undefined;
    await app?.stop();
  }
}

/** Gives a test file the API and a worker in this process, a scripted model, and a registered user. */
export function useServer(options: ServerOptions = {}): TestServer {
  return new TestServer(options);
}
