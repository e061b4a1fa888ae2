#!/usr/bin/env node
import { Command } from 'commander';
import { VERSION } from '#config';
import { exitOnError } from '#errors';

// Each command is loaded when it is called, so that a client does not wait for the whole server to load.
const program = new Command('agentcore').description('A self-hosted backend for tool-using agents.').version(VERSION);

program
  .command('start')
  .description('Run the API and a worker, with the settings of the environment and of .env')
  .action(async () => (await import('./start.command.js')).start());

await program.parseAsync().catch(exitOnError);
