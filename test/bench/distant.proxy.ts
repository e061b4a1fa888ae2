import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Puts a loopback server a round trip away. */
export class DistantProxy {
  private readonly server = createServer();

  constructor(private readonly roundTripMs: number) {}

  /** Gives the URL to use in place of `url`. */
  async start(url: string): Promise<string> {
    const target = new URL(url);
    this.server.on('connection', (client) => {
      const server = connect(Number(target.port), target.hostname);
      this.relay(client, server);
      this.relay(server, client);
    });
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    const proxied = new URL(url);
    proxied.port = String((this.server.address() as AddressInfo).port);
    return proxied.href;
  }

  private relay(from: Socket, to: Socket): void {
    const hangUp = () => to.destroy();
    from.setNoDelay().on('error', hangUp).on('close', hangUp);
    from.on('data', (chunk) => setTimeout(() => to.write(chunk), this.roundTripMs / 2));
  }
}
