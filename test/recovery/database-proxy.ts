import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

type Fault = 'hang up' | 'stall';

/** Stands between processes and a store, to slow all traffic, or to lose or hold the answer to a chosen statement. */
export class DatabaseProxy {
  url = '';
  /** Added to all that is sent from now on, in each direction. */
  latencyMs = 0;
  private target!: URL;
  private trap?: { text: string; fault: Fault; sprung: () => void };
  private stalled?: (() => void)[];
  private readonly sockets = new Set<Socket>();
  private readonly silent = new WeakSet<Socket>();
  private readonly server = createServer((client) => this.relay(client));

  async start(databaseUrl: string): Promise<void> {
    this.target = new URL(databaseUrl);
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const url = new URL(databaseUrl);
    url.port = String((this.server.address() as AddressInfo).port);
    this.url = url.href;
  }

  /**
   * Lets the next statement that holds `text` commit, and resolves when its answer comes. `hang up` loses that answer
   * with its connection. `stall` holds it, and all other traffic, until `flow`.
   */
  afterCommitOf(text: string, fault: Fault): Promise<void> {
    return new Promise((sprung) => (this.trap = { text, fault, sprung }));
  }

  /** A partition that has healed: the open connections carry nothing more, not even a close, and new ones work. */
  silence(): void {
    for (const socket of this.sockets) this.silent.add(socket);
  }

  flow(): void {
    const { stalled = [] } = this;
    this.stalled = undefined;
    for (const send of stalled) send();
  }

  stop(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private relay(client: Socket): void {
    const server = connect(Number(this.target.port), this.target.hostname);
    const hangUp = () => [client, server].forEach((socket) => socket.destroy());
    const [toServer, toClient] = [this.delayLine(), this.delayLine()];
    for (const socket of [client, server]) {
      // An error is followed by `close`.
      socket.setNoDelay().on('error', () => undefined);
      this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
    }
    // A close travels behind the data, so a statement may still arrive after its sender has given up.
    client.on('close', () => toServer(() => this.silent.has(server) || server.destroySoon()));
    server.on('close', () => toClient(() => this.silent.has(client) || client.destroySoon()));
    let caught: typeof this.trap;
    client.on('data', (chunk) => {
      if (this.trap && chunk.includes(this.trap.text)) [caught, this.trap] = [this.trap, undefined];
      toServer(() => this.forward(server, chunk));
    });
    server.on('data', (chunk) => {
      caught?.sprung();
      if (caught?.fault === 'hang up') return hangUp();
      if (caught) this.stalled = [];
      caught = undefined;
      toClient(() => this.forward(client, chunk));
    });
  }

  /** One direction of a connection. Each delivery waits for the latency, and never overtakes the one before. */
  private delayLine(): (deliver: () => void) => void {
    let last: Promise<unknown> = Promise.resolve();
    return (deliver) => {
      last = Promise.all([last, this.latencyMs && sleep(this.latencyMs)]).then(deliver);
    };
  }

  private forward(to: Socket, chunk: Buffer | string): void {
    if (this.silent.has(to)) return;
    if (this.stalled) this.stalled.push(() => to.write(chunk));
    else to.write(chunk);
  }
}

/** Text that only the commit of such a step holds. */
export const stepOfType = (type: string): string => `"step_type":"${type}"`;
