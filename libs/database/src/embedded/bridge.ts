import { createHash, timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import type { PGlite } from '@electric-sql/pglite';
import { ASK_PASSWORD, firstString, message, ROLLBACK, splitMessages, typeOf, WELCOME } from './wire.js';

const MAX_LOGIN_BYTES = 10_000;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/**
 * Lets many `pg` clients share PGlite's one backend. A client has it alone from a batch's first message to its
 * Sync, and for the whole of a transaction; anything finer mixes up the clients' results.
 */
export class Bridge {
  private lastInLine: Promise<void> = Promise.resolve();
  private readonly listeners = new Set<Socket>();

  constructor(
    private readonly backend: PGlite,
    private readonly password: string,
  ) {}

  async serve(socket: Socket): Promise<void> {
    let release: (() => void) | undefined;
    try {
      for await (const batch of this.batchesFrom(socket)) {
        release ??= await this.acquire();
        if (batch.some((sent) => typeOf(sent) === 'Q' && /^\s*LISTEN\b/im.test(firstString(sent))))
          this.listeners.add(socket);
        if (await this.execute(batch, socket)) {
          release();
          release = undefined;
        }
      }
    } finally {
      this.listeners.delete(socket);
      socket.destroy();
      if (release) await this.execute([ROLLBACK]).finally(release);
    }
  }

  /** Resolves once every client that is waiting has had its turn. Call the result to let the next one in. */
  async acquire(): Promise<() => void> {
    const ahead = this.lastInLine;
    let release!: () => void;
    this.lastInLine = new Promise((resolve) => (release = resolve));
    await ahead;
    return release;
  }

  private async *batchesFrom(socket: Socket): AsyncGenerator<Buffer[]> {
    let isLoggedIn = false;
    let batch: Buffer[] = [];
    // Only the startup message has no type byte, so it is given one.
    let pending: Buffer = Buffer.from('^');
    for await (const chunk of socket as AsyncIterable<Buffer>) {
      if (!isLoggedIn && socket.bytesRead > MAX_LOGIN_BYTES) return;
      const { messages, rest } = splitMessages(Buffer.concat([pending, chunk]));
      pending = rest;
      for (const sent of messages) {
        const type = typeOf(sent);
        if (type === 'X') return;
        if (isLoggedIn) {
          // Clients share the backend's prepared statements too, and one name always means one text.
          if (type === 'P' && firstString(sent)) batch.push(message('C', `S${firstString(sent)}\0`));
          batch.push(sent);
          if (type !== 'S' && type !== 'Q') continue;
          yield batch;
          batch = [];
        } else if (type === '^') {
          socket.write(ASK_PASSWORD);
        } else {
          isLoggedIn = type === 'p' && timingSafeEqual(digest(firstString(sent)), digest(this.password));
          if (!isLoggedIn) return;
          socket.write(WELCOME);
        }
      }
    }
  }

  /** Runs a batch and answers its sender. True if it leaves no transaction open. */
  private async execute(batch: Buffer[], sender?: Socket): Promise<boolean> {
    const chunks: Buffer[] = [];
    await this.backend.execProtocolRawStream(Buffer.concat(batch), {
      onRawData: (data) => chunks.push(Buffer.from(data)),
    });
    const { messages } = splitMessages(Buffer.concat(chunks));
    // After an error PGlite says "ready" twice, and a client would take the second for its next query's.
    const ready = messages.findLast((reply) => typeOf(reply) === 'Z');
    const replies = messages.filter((reply) => reply === ready || !'AZ'.includes(typeOf(reply)));
    sender?.write(Buffer.concat(replies));
    for (const notification of messages.filter((reply) => typeOf(reply) === 'A')) {
      for (const listener of this.listeners) listener.write(notification);
    }
    return ready?.toString('latin1', 5) === 'I';
  }
}
