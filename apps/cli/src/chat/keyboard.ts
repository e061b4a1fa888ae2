import { createInterface, type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const { stdin, stderr } = process;
const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';
const DRAIN_MS = 50;

interface Asking {
  /** Earlier answers, for the arrow keys. It is added to. */
  history?: string[];
  /** Withdraws the question. */
  signal?: AbortSignal;
}

/** One answer from the terminal, of several lines if they were pasted. Undefined after Ctrl-C, Ctrl-D or `signal`. */
export function ask(prompt: string, { history = [], signal }: Asking = {}): Promise<string | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);
  const reader = createInterface({ input: stdin, output: stderr, terminal: true, prompt, history, signal });
  const lines: string[] = [];
  let isPasting = false;
  let answer: string | undefined;
  const onKey = (_: unknown, { name }: Key): void => {
    if (name?.startsWith('paste-')) isPasting = name === 'paste-start';
  };
  stdin.on('keypress', onKey);
  reader.on('line', (line) => {
    lines.push(line);
    if (isPasting) return reader.setPrompt('');
    answer = lines.join('\n').trim();
    reader.close();
  });
  stderr.write(MARK_PASTES);
  reader.prompt();
  return new Promise((resolve) =>
    reader.on('close', () => {
      stdin.off('keypress', onKey);
      stderr.write(answer === undefined ? `${UNMARK_PASTES}\n` : UNMARK_PASTES);
      resolve(answer);
    }),
  );
}

/** Forgets what was typed ahead, so that it can't answer a question that has not been seen. */
export async function dropTypedAhead(): Promise<void> {
  stdin.setRawMode(true).resume();
  await sleep(DRAIN_MS);
  stdin.pause().setRawMode(false);
}
