import type { AgentCore } from '#client';
import { StartError } from '#core';
import { readPassword } from '../read-password.js';
import { connect } from './connect.js';
import { ask } from './keyboard.js';

export interface SignInOptions {
  url: string;
  key?: string;
  email?: string;
  register?: boolean;
}

/** Gives a client with a token. `isStdinFree` is whether a pipe may hold the password, and not the message. */
export async function signIn({ url, key, email, register }: SignInOptions, isStdinFree: boolean): Promise<AgentCore> {
  const address = addressOf(url);
  if (key && !email && !register) {
    if (!/^[\x21-\x7e]+$/.test(key.trim())) throw new StartError('The key has characters that no key has.');
    return connect(address, key.trim());
  }
  const { isTTY } = process.stdin;
  const name = email ?? (isTTY ? await ask(register ? 'Email for the new account: ' : 'Email: ') : undefined);
  if (!name) throw new StartError('Give --key (or AGENTCORE_KEY) or --email. Add --register for a new account.');
  const given = process.env.AGENTCORE_PASSWORD;
  if (!given && !isTTY && !isStdinFree)
    throw new StartError('With the message on stdin, give the password as AGENTCORE_PASSWORD, or use a key.');
  const password = given || (await readPassword({ isNew: Boolean(register) }));

  const { auth } = connect(address);
  const account = { email: name, password };
  const { access_token } = await (register ? auth.register(account) : auth.logIn(account));
  return connect(address, access_token);
}

function addressOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
    return url.origin + url.pathname.replace(/\/$/, '');
  throw new StartError('--url must be an http:// or https:// address without a user name or password.');
}
