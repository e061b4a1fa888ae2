import { beforeAll } from '@jest/globals';
import type { Type } from '@nestjs/common';
import { loadConfig } from '#config';
import { startAll } from '../../apps/cli/src/start-all.js';
import { Client } from './client.js';
import type { Json } from './json.js';
import type { Settings } from './sandbox.js';
import { useSandbox } from './use-sandbox.js';

export interface ServerOptions {
  settings?: Settings;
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
  readonly user = new Client(this);

  constructor(private readonly options: ServerOptions) {
    beforeAll(async () => {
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

  /** Starts again on the same data, with these settings over the file's own. */
  async restart(settings?: Settings): Promise<void> {
    await this.stop();
    await this.boot(settings);
  }

  private async boot(settings?: Settings): Promise<void> {
    const variables = this.sandbox.settings({ LOG_LEVEL: 'error', ...this.options.settings, ...settings });
    this.app = await startAll(loadConfig(variables), { imports: this.options.imports });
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
