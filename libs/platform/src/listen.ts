import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StartError } from '#core';

/** Starts to listen and gives the address to open. `setting` is the variable that holds the port. */
export async function listen(server: Server, host: string, port: number, setting: string): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE')
      throw new StartError(`Port ${port} is in use. Stop the program that has it, or set ${setting} to a free one.`);
    if (code === 'EACCES')
      throw new StartError(`This user may not open port ${port}. Set ${setting} to one above 1023.`);
    throw new StartError(`Can't listen on HOST (${code}). Set it to an address of this machine.`);
  }
  const shown = ['0.0.0.0', '::'].includes(host) ? 'localhost' : host;
  return `http://${shown.includes(':') ? `[${shown}]` : shown}:${(server.address() as AddressInfo).port}`;
}
