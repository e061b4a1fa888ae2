import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Child } from '../child.js';

/** The folder with the PostgreSQL and Redis programs. Unset, tests use the embedded stores. */
export const STORES_BIN = process.env.STORES_BIN ? resolve(process.env.STORES_BIN) : undefined;

/** The first of these programs that `STORES_BIN` has. */
export function storeProgram(...names: string[]): string {
  const path = STORES_BIN && names.map((name) => join(STORES_BIN, name)).find((path) => existsSync(path));
  if (!path) throw new Error(`Set STORES_BIN to a folder that has ${names.join(' or ')}.`);
  return path;
}

/** A throwaway folder for a store, whose programs run in it as its owner. */
export class StoreFolder {
  readonly path = mkdtempSync(join(tmpdir(), 'agentcore-store-'));
  // PostgreSQL refuses to run as root.
  private readonly owner = process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;

  constructor() {
    if (this.owner) chownSync(this.path, this.owner.uid, this.owner.gid);
  }

  spawn(program: string, args: string[]): Child {
    return new Child(program, args, { cwd: this.path, env: { LC_ALL: 'C' }, ...this.owner });
  }

  /** Writes a file that only the store may read, and gives its path. */
  write(name: string, text: string): string {
    const path = join(this.path, name);
    writeFileSync(path, text, { mode: 0o600 });
    if (this.owner) chownSync(path, this.owner.uid, this.owner.gid);
    return path;
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}

function idOfNobody(flag: string): number {
  return Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
}
