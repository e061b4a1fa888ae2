#!/usr/bin/env node
import { Command, Option } from 'commander';
import { VERSION } from '#config';
import { exitOnError } from '#errors';
import type { EvalOptions } from './eval.command.js';
import { ago, fraction, wholeUpTo } from './option-parsers.js';

// Each command is loaded when it is called, so that a client does not wait for the whole server to load.
const program = new Command('agentcore').description('A self-hosted backend for tool-using agents.').version(VERSION);

program
  .command('start')
  .description('Run the API and a worker, with the settings of the environment and of .env')
  .action(async () => (await import('./start.command.js')).start());

program
  .command('eval')
  .description('Have a model judge recent runs against each metric, and save a report in evals/reports')
  .addOption(new Option('--source <source>', 'where the runs are read').choices(['store', 'langfuse']).default('store'))
  .addOption(new Option('--since <age>', 'how far back: 30m, 24h, 7d').argParser(ago).default(ago('24h'), '24h'))
  .option('--limit <runs>', 'the most runs to judge, latest first', wholeUpTo(10_000), 100)
  .option('--metric <names...>', 'only these metrics (default: all, with your own in evals/metrics/prompts)')
  .option('--model <name>', 'the judge (default: UTILITY_MODEL)')
  .option('--threshold <score>', 'the lowest score that passes', fraction, 0.5)
  .option('--fail-under <score>', "exit with 1 if a metric's mean is lower, or a score is missing", fraction)
  .option('--concurrency <calls>', 'calls to the judge at a time', wholeUpTo(100), 4)
  .action(async (options: EvalOptions) => (await import('./eval.command.js')).evaluate(options));

program
  .command('user')
  .description('Manage accounts')
  .command('create')
  .summary('Make an account, even while registration is closed')
  .description(
    'Make an account, even while registration is closed. The password is asked for at a hidden prompt, or read from the first line of stdin.',
  )
  .argument('<email>', 'what the user logs in with')
  .option('--username <name>', 'what the agent calls the user')
  .action(async (email: string, { username }: { username?: string }) =>
    (await import('./user.command.js')).createUser(email, username),
  );

await program.parseAsync().catch(exitOnError);
