import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll } from '@jest/globals';
import { Child } from '../support/child.js';
import { Client } from '../support/client.js';
import { freePort } from '../support/loopback.server.js';
import { EMBEDDED, type Sandbox, type Settings } from '../support/sandbox.js';

export const INSTALL_MS = 600_000;
const TEAMS_PACKAGES = [
  'typescript@6',
  '@types/node@20',
  'fastify@5',
  '@nestjs/typeorm@12',
  '@nestjs/passport@12',
  'vitest@3',
  'jest@30',
];

export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const running = promisify(execFile)(command, args, { cwd, maxBuffer: 2 ** 26 });
  return (await running.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)))).stdout;
}

export function install(folder: string, ...packages: string[]): Promise<string> {
  writeFileSync(join(folder, 'package.json'), '{"private": true}');
  return run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);
}

/** Installs the packed tarball once. Each project is a new folder that shares it. */
export function useInstalled(sandbox: Sandbox) {
  const root = mkdtempSync(join(tmpdir(), 'agentcore-package-'));
  const children: Child[] = [];
  beforeAll(async () => {
    const tarball = (await run('.', 'npm', 'pack', '--pack-destination', root)).trim().split('\n').at(-1)!;
    await install(root, join(root, tarball), ...TEAMS_PACKAGES);
  }, INSTALL_MS);
  afterEach(() => Promise.all(children.splice(0).map((child) => child.stop('SIGKILL'))));
  afterAll(() => rmSync(root, { recursive: true, force: true }), INSTALL_MS);

  function newProject(type: 'module' | 'commonjs', copyOf?: string) {
    const folder = mkdtempSync(join(root, 'project-'));
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
    if (copyOf) cpSync(copyOf, folder, { recursive: true });
    const write = (name: string, content: string | object) => {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
    };
    write('package.json', { type });
    return {
      folder,
      write,
      edit: (name: string, from: string, to: string) =>
        write(name, readFileSync(join(folder, name), 'utf8').replace(from, to)),
      node: (...args: string[]) => run(folder, process.execPath, ...args),
      /** Starts a server on the embedded stores, and waits until AgentCore answers under `path`. */
      async start(args: string[], path = '', settings: Settings = {}) {
        const PORT = String(await freePort());
        const own = { CONFIG_FILE: undefined, ENV_FILE: undefined, DATA_DIR: undefined, ...EMBEDDED };
        const child = new Child(process.execPath, args, {
          cwd: folder,
          env: sandbox.settings({ ...own, PORT, ...settings }),
        });
        children.push(child);
        const origin = `http://127.0.0.1:${PORT}`;
        const guest = new Client({ url: origin + path });
        await child.until('a healthy server', () => guest.get('/health').catch(() => false), 120);
        return { child, origin, guest };
      },
    };
  }
  return { root, newProject };
}
