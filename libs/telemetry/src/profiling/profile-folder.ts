import { randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf, StartError } from '#core';
import type { Log } from '../log.js';

const MAX_REPORTS = 500;
const KEPT_REPORTS = 400;
// When a store stalls every request is slow, and a few reports say as much as thousands.
const MAX_WAITING = 100;
const OPENING = '{\n  "report": "agentcore-profile",';

/** `PROFILING_DIR`. A client chooses the request id, so no file is ever replaced, and only reports are deleted. */
export class ProfileFolder {
  private readonly path: string;
  private lastInLine = Promise.resolve();
  private waiting = 0;

  constructor(
    path: string,
    private readonly log: Log,
  ) {
    this.path = resolve(path);
    try {
      mkdirSync(this.path, { recursive: true });
      accessSync(this.path, constants.W_OK);
    } catch (error) {
      throw new StartError(`PROFILING_DIR can't be written to: ${messageOf(error)}.`);
    }
  }

  /** Never rejects. */
  save(request_id: string, fields: object): Promise<void> {
    if (this.waiting >= MAX_WAITING) return this.lastInLine;
    this.waiting += 1;
    const text = `${JSON.stringify({ report: 'agentcore-profile', request_id, ...fields }, null, 2)}\n`;
    return (this.lastInLine = this.lastInLine
      .then(() => this.write(request_id, text))
      .catch((error: unknown) => this.log.warn('A profile was not saved', { request_id, error }))
      .finally(() => (this.waiting -= 1)));
  }

  private async write(request_id: string, text: string): Promise<void> {
    await mkdir(this.path, { recursive: true });
    await this.makeRoom();
    const isTaken = existsSync(join(this.path, `${request_id}.json`));
    const file = join(this.path, `${request_id}${isTaken ? `.${randomUUID()}` : ''}.json`);
    await writeFile(file, text, { flag: 'wx' });
    this.log.info('A slow request left a profile', { request_id, file });
  }

  private async makeRoom(): Promise<void> {
    const names = (await readdir(this.path)).filter((name) => name.endsWith('.json'));
    if (names.length < MAX_REPORTS) return;
    const reports: { file: string; savedAt: number }[] = [];
    for (const file of names.map((name) => join(this.path, name))) {
      // Another process may be clearing the same folder.
      const [text, stats] = await Promise.all([readFile(file, 'utf8'), stat(file)]).catch(() => []);
      if (stats && text?.startsWith(OPENING)) reports.push({ file, savedAt: stats.mtimeMs });
    }
    const oldest = reports.sort((a, b) => b.savedAt - a.savedAt).slice(KEPT_REPORTS);
    await Promise.all(oldest.map(({ file }) => rm(file, { force: true })));
  }
}
