import { createHmac, createSecretKey, type KeyObject, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { StartError } from '#core';

const MIN_SECRET_LENGTH = 32;

/** `JWT_SECRET`, or one that is made once and kept in `DATA_DIR`. */
@Injectable()
export class SigningKey {
  /** A key object, since the JWT library would otherwise derive one for every token. */
  readonly value: KeyObject;

  constructor({ env, hasHost }: Config) {
    const secret = env.JWT_SECRET ?? keptSecret(env.DATA_DIR);
    // A host often signs its own tokens with JWT_SECRET too, and its guards must not accept ours.
    const key = hasHost ? createHmac('sha256', secret).update('agentcore').digest('hex') : secret;
    this.value = createSecretKey(key, 'utf8');
  }
}

function keptSecret(folder: string): string {
  const path = join(folder, 'jwt-secret');
  const draft = `${path}.${randomBytes(6).toString('hex')}`;
  try {
    if (!existsSync(path)) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(draft, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
      // A link appears whole or fails, so processes that start together all end up with the first one's secret.
      linkSync(draft, path);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!existsSync(path))
      throw new StartError(`Can't keep a secret in DATA_DIR (${code}). Set JWT_SECRET, or another DATA_DIR.`);
  }
  rmSync(draft, { force: true });
  const secret = readFileSync(path, 'utf8').trim();
  if (secret.length < MIN_SECRET_LENGTH)
    throw new StartError('The file jwt-secret in DATA_DIR is damaged. Delete it, or set JWT_SECRET.');
  return secret;
}
