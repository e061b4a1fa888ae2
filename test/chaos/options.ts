import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { needStores } from '../support/stores/index.js';

function whole(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

/** Reads the flags, and exits with the reason if they or the surroundings won't do. */
export function readOptions(): { runs: number; seed: number } {
  const command = new Command('npm run chaos --')
    .description(
      'Drives runs with side effects while it kills, freezes and stops processes and stores, and slows the stores.',
    )
    .option('--runs <count>', 'how many runs', whole(100, 10_000), 1000)
    .option('--seed <number>', 'fixes the order of faults and the delays (default: random)', whole(0, 2 ** 32))
    .parse();
  needStores(command);
  const { runs, seed = randomInt(1_000_000) } = command.opts();
  return { runs, seed };
}
