import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { type App, AppProcess } from './app-process.js';
import { Sandbox, type Settings } from './sandbox.js';

/** Gives a test file a sandbox. A test fails if the model or an outside service objected to a request. */
export function useSandbox(beforeStop?: () => Promise<void>): Sandbox {
  const sandbox = new Sandbox();
  beforeAll(() => sandbox.start(process.env.TEST_POSTGRES_URL));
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
export function useProcesses(): { sandbox: Sandbox; spawn(app: App, settings?: Settings): Promise<AppProcess> } {
  const children: AppProcess[] = [];
  afterEach(() => Promise.all(children.splice(0).map((child) => child.stop('SIGKILL'))));
  const sandbox = useSandbox();
  return {
    sandbox,
    async spawn(app, settings) {
      const child = await AppProcess.spawn(app, sandbox, settings);
      children.push(child);
      return child;
    },
  };
}
