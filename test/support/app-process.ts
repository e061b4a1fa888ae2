import { fileURLToPath } from 'node:url';
import { Child } from './child.js';
import { freePort } from './loopback.server.js';
import type { Sandbox, Settings } from './sandbox.js';

export type App = 'cli' | 'api' | 'worker';

/** A built entry point, running in a sandbox. `cli` is `agentcore start`. */
export class AppProcess extends Child {
  private constructor(
    app: App,
    cwd: string,
    env: Settings,
    /** Where it serves `/health`. */
    readonly url: string,
  ) {
    const main = fileURLToPath(new URL(`../../dist/apps/${app}/src/main.js`, import.meta.url));
    super(process.execPath, app === 'cli' ? [main, 'start'] : [main], { cwd, env });
  }

  /** Starts it, on a free port unless `settings` names one, and does not wait for it. */
  static async spawn(app: App, sandbox: Sandbox, settings: Settings = {}): Promise<AppProcess> {
    const name = app === 'worker' ? 'WORKER_PORT' : 'PORT';
    const port = settings[name] ?? String(await freePort());
    const env = sandbox.settings({ ...settings, [name]: port });
    return new AppProcess(app, sandbox.folder, env, `http://127.0.0.1:${port}`);
  }

  async healthy(): Promise<this> {
    const probe = (): Promise<boolean> =>
      fetch(`${this.url}/health`, { signal: AbortSignal.timeout(5000) }).then(
        ({ ok }) => ok,
        () => false,
      );
    await this.until('a healthy /health', probe);
    return this;
  }
}
