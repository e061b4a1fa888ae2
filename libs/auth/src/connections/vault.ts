import { createHash, hkdfSync } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { CompactEncrypt, compactDecrypt } from 'jose';
import { Config } from '#config';

/** What is sealed for one purpose opens for no other. */
type Purpose = 'stored' | 'link';

interface Key {
  id: string;
  bytes: Uint8Array;
}

function keyFrom(secret: string): Key {
  const bytes = new Uint8Array(hkdfSync('sha256', secret, '', 'agentcore connections', 32));
  return { id: createHash('sha256').update(bytes).digest('hex').slice(0, 12), bytes };
}

/** Encrypts with `ENCRYPTION_KEY`, and decrypts with that or the one before. */
@Injectable()
export class Vault {
  private readonly keys: Key[];

  constructor({ env }: Config) {
    this.keys = [env.ENCRYPTION_KEY, env.PREVIOUS_ENCRYPTION_KEY].flatMap((secret) => (secret ? keyFrom(secret) : []));
  }

  /** The present one first. */
  get keyIds(): string[] {
    return this.keys.map(({ id }) => id);
  }

  seal(purpose: Purpose, value: object): Promise<string> {
    const header = { alg: 'dir', enc: 'A256GCM', typ: purpose };
    return new CompactEncrypt(Buffer.from(JSON.stringify(value)))
      .setProtectedHeader(header)
      .encrypt(this.keys[0]!.bytes);
  }

  /** Gives nothing if it was altered, or sealed with another key. */
  async open<Value>(purpose: Purpose, sealed: string): Promise<Value | undefined> {
    for (const { bytes } of this.keys) {
      const opened = await compactDecrypt(sealed, bytes, { keyManagementAlgorithms: ['dir'] }).catch(() => undefined);
      if (opened?.protectedHeader.typ === purpose) return JSON.parse(Buffer.from(opened.plaintext).toString()) as Value;
    }
    return undefined;
  }
}
