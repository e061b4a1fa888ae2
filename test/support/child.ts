import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { until } from './until.js';

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A process in a group of its own, which sees only the variables it is given and can't outlive this one. */
export class Child {
  stdout = '';
  stderr = '';
  exit?: Exit;
  private readonly process: ChildProcess;

  constructor(
    private readonly command: string,
    args: string[],
    options: Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> = {},
  ) {
    const env = { PATH: process.env.PATH, ...options.env };
    this.process = spawn(command, args, { ...options, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    this.process.stdout!.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.process.stderr!.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.process.on('error', (error) => (this.stderr += error.message));
    this.process.on('close', (code, signal) => (this.exit = { code, signal }));
    if (!this.process.pid) return;

    // The pipe closes however this process dies, SIGKILL included, where an exit handler would not run.
    const watchdog = spawn('sh', ['-c', 'read -r _; kill -s KILL -- "-$0"', String(this.pid)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.process.on('exit', () => watchdog.stdin.destroy());
  }

  get pid(): number {
    return this.process.pid!;
  }

  get output(): string {
    return this.stdout + this.stderr;
  }

  /** Signals the process alone. When it exits, the rest of its group is killed. */
  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal);
  }

  /** Signals the whole group, as a terminal's Ctrl-C does. */
  signalGroup(signal: NodeJS.Signals): void {
    process.kill(-this.pid, signal);
  }

  /** Like `until`, but gives up as soon as the process exits, and shows its output. */
  until<T>(what: string, probe: () => T | Promise<T>, seconds = 60): Promise<T> {
    const whileAlive = async (): Promise<T> => {
      const found = await probe();
      if (!found && this.exit) throw new Error(`${this.command} exited before ${what}.`);
      return found;
    };
    return until(what, whileAlive, seconds).catch((error: Error) => {
      throw new Error(`${error.message} Its output:\n${this.output.slice(-4000)}`);
    });
  }

  async exited(seconds?: number): Promise<Exit> {
    return (await this.until(`the end of ${this.command}`, () => this.exit, seconds))!;
  }

  /** Signals it and waits for its end. If that doesn't come, kills it and throws. */
  async stop(signal: NodeJS.Signals = 'SIGTERM', seconds = 30): Promise<Exit> {
    this.signal(signal);
    try {
      return await this.exited(seconds);
    } finally {
      this.signal('SIGKILL');
    }
  }
}
