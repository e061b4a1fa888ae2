import { createInterface } from 'node:readline';
import { StartError } from '#core';

/** Asks on a terminal, twice for a new password, and otherwise takes the first line of stdin. */
export async function readPassword({ isNew }: { isNew: boolean }): Promise<string> {
  const { stdin, stderr } = process;
  // In terminal mode it is readline that echoes, and it has no output to echo to.
  const reader = createInterface({ input: stdin, terminal: stdin.isTTY, historySize: 0 });
  const lines = reader[Symbol.asyncIterator]();
  const ask = async (prompt: string): Promise<string> => {
    if (stdin.isTTY) stderr.write(prompt);
    const line = await lines.next();
    if (stdin.isTTY) stderr.write('\n');
    if (line.done) throw new StartError('No password was given. Type it at the prompt, or pipe it to stdin.');
    return line.value;
  };
  try {
    const password = await ask('Password: ');
    if (isNew && stdin.isTTY && (await ask('Password again: ')) !== password)
      throw new StartError('The passwords differ.');
    return password;
  } finally {
    reader.close();
  }
}
