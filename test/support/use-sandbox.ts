import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { type App, AppProcess } from './app-process.js';
import { Sandbox, type Settings } from './sandbox.js';
import { copyTemplate } from './template-database.js';

interface SandboxOptions {
  /** Whether the embedded database is there already. If not, the first start makes it, which takes seconds. */
  migrated?: boolean;
  beforeStop?(): Promise<void>;
}

/** Gives a test file a sandbox. A test fails if the model or an outside service objected to a request. */
export function useSandbox({ migrated = false, beforeStop }: SandboxOptions = {}): Sandbox {
  const sandbox = new Sandbox();
  beforeAll(async () => {
    await sandbox.start(process.env.TEST_POSTGRES_URL);
    if (migrated) copyTemplate(sandbox);
  });
  afterEach(() => expect(sandbox.reset()).toEqual([]));
  afterAll(async () => {
    try {
      await beforeStop?.();
    } finally {
      await sandbox.stop();
    }
  });
  return sandbox;
}

/** A sandbox for the built entry points. What a test spawns is killed when it ends. */
export function useProcesses({ migrated = true } = {}): {
  sandbox: Sandbox;
  spawn(app: App, settings?: Settings): Promise<AppProcess>;
} {
  const children: AppProcess[] = [];
  afterEach(() => Promise.all(children.splice(0).map((child) => child.stop('SIGKILL'))));
  const sandbox = useSandbox({ migrated });
  return {
    sandbox,
    async spawn(app, settings) {
      const child = await AppProcess.spawn(app, sandbox, settings);
      children.push(child);
      return child;
    },
  };
}
