import { styleText } from 'node:util';
import { printable } from './printable.js';

type Style = 'dim' | 'bold' | 'cyan' | 'red' | 'yellow';

const { stdout, stderr } = process;
let isMidLine = false;

/** The agent's words, on stdout, as they come. */
export function write(text: string): void {
  const shown = printable(text);
  if (shown) isMidLine = !shown.endsWith('\n');
  stdout.write(shown);
}

export function endLine(): void {
  if (isMidLine) write('\n');
}

/** All else goes to stderr, on lines of its own. */
export function note(text: string, style: Style = 'dim'): void {
  endLine();
  const shown = printable(text);
  console.error(stderr.isTTY && stderr.hasColors() ? styleText(style, shown, { validateStream: false }) : shown);
}
