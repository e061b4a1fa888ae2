import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DatabaseProxy } from '../recovery/database-proxy.js';
import type { Sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { type Cluster, LEASE_SECONDS, type Slot } from './cluster.js';
import type { Customers } from './customers.js';
import type { Errands } from './errands.js';
import type { Guards } from './guards.js';
import type { Shop } from './shop.js';

export interface Fault {
  target: 'worker' | 'api' | 'redis' | 'postgres';
  kind: 'kill' | 'freeze' | 'stop' | 'slow' | 'partition' | 'deploy' | 'kill asking';
}

const kindsFor = (target: Fault['target']): Fault[] =>
  (['kill', 'freeze', 'stop'] as const).map((kind) => ({ target, kind }));

/** Every fault once, and a worker's death and freeze twice. */
export const ROUND: Fault[] = [
  ...(['worker', 'api', 'redis', 'postgres'] as const).flatMap(kindsFor),
  { target: 'redis', kind: 'slow' },
  { target: 'postgres', kind: 'slow' },
  { target: 'redis', kind: 'partition' },
  { target: 'worker', kind: 'deploy' },
  { target: 'worker', kind: 'kill asking' },
  { target: 'worker', kind: 'kill' },
  { target: 'worker', kind: 'freeze' },
];

export const nameOf = ({ target, kind }: Fault): string => `${kind} ${target}`;

const AIM_SECONDS = 10;

/** Latency each way. The last makes a round trip outlast the lease and both stores' timeouts. */
const SLOWDOWN = [
  { latencyMs: 20, forMs: 500 },
  { latencyMs: 150, forMs: 1000 },
  { latencyMs: 600, forMs: 1500 },
  { latencyMs: 2500, forMs: 4000 },
];

/** Brings a fault down on something that is at work, and then repairs it. */
export class Faults {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly cluster: Cluster,
    private readonly shop: Shop,
    private readonly customers: Customers,
    private readonly errands: Errands,
    private readonly guards: Guards,
  ) {}

  /** Gives false, having done nothing, if no victim had a tool call or a stream open. */
  async strike({ target, kind }: Fault, outageMs: number): Promise<boolean> {
    const slot = await until('a busy victim', () => this.busiest(target), AIM_SECONDS).catch(() => undefined);
    if (!slot) return false;
    if (target === 'redis' || target === 'postgres') {
      const store = this.sandbox[target]!;
      if (kind === 'slow') await slowDown(this.cluster.proxies[target]);
      else if (kind === 'partition') this.cluster.proxies[target].silence();
      else if (kind === 'freeze') await freeze(store.pid, () => sleep(outageMs));
      else {
        await (kind === 'kill' ? store.crash() : store.stop());
        await sleep(outageMs);
        await store.start();
      }
    } else if (kind === 'freeze') {
      await freeze(slot.process.pid, () => (target === 'worker' ? this.takeoverFrom(slot) : sleep(outageMs)));
    } else if (kind === 'deploy') await this.errands.whileCallsWait(() => this.deploy());
    else if (kind === 'kill asking') await this.guards.whileAsked((worker) => this.kill(worker));
    else await this.cluster.restart(slot, kind === 'kill' ? 'SIGKILL' : 'SIGTERM');
    await this.cluster.healthy();
    return true;
  }

  private kill(worker: string): Promise<void> {
    const slot = this.cluster.workers.find(({ name }) => name === worker)!;
    return this.cluster.restart(slot, 'SIGKILL');
  }

  private async deploy(): Promise<void> {
    this.shop.writeConfig();
    for (const slot of this.cluster.workers) await this.cluster.restart(slot, 'SIGTERM');
  }

  /** For a store, any busy worker shows that it is in use. */
  private busiest(target: Fault['target']): Slot | undefined {
    const load = (slot: Slot): number =>
      slot.app === 'api' ? this.customers.streamsOn(slot) : this.shop.openCallsOf(slot.name).length;
    const slots = target === 'api' ? this.cluster.apis : this.cluster.workers;
    return slots.filter(load).sort((a, b) => load(b) - load(a))[0];
  }

  /** The worst time for a frozen worker to wake: another has its run, and has not ended it yet. */
  private async takeoverFrom({ name }: Slot): Promise<void> {
    const runIds = new Set(this.shop.openCallsOf(name).map(({ runId }) => runId));
    const seen = this.shop.effects.length;
    const isTaken = (): boolean =>
      this.shop.effects.slice(seen).some(({ runId, worker }) => worker !== name && runIds.has(runId));
    // A run that was in its last call makes no other.
    await until('a takeover', isTaken, 3 * LEASE_SECONDS).catch(() => undefined);
  }
}

async function slowDown(proxy: DatabaseProxy): Promise<void> {
  for (const { latencyMs, forMs } of SLOWDOWN) {
    proxy.latencyMs = latencyMs;
    await sleep(forMs);
  }
  proxy.latencyMs = 0;
}

/** Stops a process and its children for a while. PostgreSQL's are each in a group of their own. */
async function freeze(pid: number, during: () => Promise<unknown>): Promise<void> {
  const frozen = [pid];
  process.kill(pid, 'SIGSTOP');
  try {
    const waited = during();
    for (const line of execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).split('\n')) {
      const [child, parent] = line.trim().split(/\s+/).map(Number);
      if (parent !== pid) continue;
      process.kill(child!, 'SIGSTOP');
      frozen.unshift(child!);
    }
    await waited;
  } finally {
    for (const each of frozen) process.kill(each, 'SIGCONT');
  }
}
