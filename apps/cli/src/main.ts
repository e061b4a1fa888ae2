#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Argument, Command, Option } from 'commander';
import type { AccountRole } from '#auth';
import { exitOnError } from '#core';
import type { ChatOptions } from './chat/chat.command.js';
import type { EvalOptions } from './eval.command.js';
import type { ReplayOptions } from './replay.command.js';
import { ago, fraction, wholeUpTo } from './option-parsers.js';

// Not from #config, which loads Nest.
const { version } = createRequire(import.meta.url)('agentcore/package.json') as { version: string };

const ROLES: AccountRole[] = ['member', 'staff', 'admin'];

// Each command is loaded when it is called, so that a client does not wait for the whole server to load.
const program = new Command('agentcore').description('A self-hosted backend for tool-using agents.').version(version);

program
  .command('start')
  .description('Run the API and a worker, with the settings of the environment and of .env')
  .action(async () => (await import('./start.command.js')).start());

program
  .command('init')
  .description('Write a small working project into this folder. Nothing is overwritten')
  .action(async () => (await import('./init.command.js')).init());

program
  .command('dev')
  .description('Like start, and again on each edit of the config, its imports, its prompts or .env')
  .action(async () => (await import('./dev/dev.command.js')).dev());

program
  .command('doctor')
  .summary('Try the stores, models, search and MCP servers of the settings')
  .description(
    'Try the stores, each model, embeddings, search and each MCP server, and name the setting and the cure for each fault. It exits with 1 if there is one.',
  )
  .action(async () => (await import('./doctor/doctor.command.js')).doctor());

program
  .command('chat')
  .summary('Talk to an agent on a running server')
  .description('Talk to an agent on a running server. With -q or piped input it answers once, on stdout.')
  .addOption(new Option('--url <url>', "the server's address").env('AGENTCORE_URL').default('http://127.0.0.1:8000'))
  .addOption(new Option('--key <key>', 'an API key or a token').env('AGENTCORE_KEY'))
  .option('--email <email>', 'log in, with a password from a hidden prompt or AGENTCORE_PASSWORD')
  .option('--register', 'make the account first')
  .addOption(new Option('--session <id>', 'go on with this session').conflicts(['agent', 'tools']))
  .addOption(new Option('--agent <name>', 'make a session with this agent of the config').conflicts('tools'))
  .option(
    '--tools <names>',
    "make a session with these tools, such as 'calculator,files__*' (default: the built-in ones)",
  )
  .option('-q, --query <message>', 'answer this one message')
  .addHelpText(
    'after',
    '\nExit status for one message: 0 answered, 1 an error here, 2 the run failed, 3 the agent asks a question,\n4 a call needs approval, 5 cancelled elsewhere, 130 Ctrl-C.',
  )
  .action(async (options: ChatOptions) => (await import('./chat/chat.command.js')).chat(options));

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
  .command('replay')
  .summary("Put an agent's past runs to the agent as it is now")
  .description(
    "Put an agent's past runs to the agent as it is now. No tool runs. The exit status is 1 if a case changed.",
  )
  .requiredOption('--agent <name>', 'an agent of the config')
  .addOption(new Option('--since <age>', 'how far back: 30m, 24h, 7d').argParser(ago).default(ago('7d'), '7d'))
  .option('--limit <runs>', 'the most runs to replay, latest first', wholeUpTo(1000), 50)
  .option('--save <file>', 'write the cases to a file, and call no model')
  .addOption(new Option('--from <file>', 'replay saved cases, with no database').conflicts(['save', 'since', 'limit']))
  .option('--json', 'print the report as JSON')
  .action(async (options: ReplayOptions) => (await import('./replay.command.js')).replay(options));

program
  .command('knowledge')
  .description('Manage knowledge bases')
  .command('sync')
  .summary('Make a base mirror a folder')
  .description('Make a base mirror a folder. Synced documents that are no longer in the folder are deleted.')
  .argument('<base>', "a name under the config's `knowledge`")
  .argument('<folder>')
  .option('--force', 'go on even if that deletes every synced document')
  .option('--tenant <id>', 'whose documents these are, in a base that is perTenant')
  .action(async (base: string, folder: string, options: { force?: boolean; tenant?: string }) =>
    (await import('./knowledge.command.js')).sync(base, folder, options),
  );

const user = program.command('user').description('Manage accounts');

user
  .command('create')
  .summary('Make an account, even while registration is closed')
  .description(
    'Make an account, even while registration is closed. The password is asked for at a hidden prompt, or read from the first line of stdin.',
  )
  .argument('<email>', 'what the user logs in with')
  .option('--username <name>', 'what the agent calls the user, and what customers see on their replies')
  .addOption(
    new Option('--role <role>', 'by default member, or admin for the first account outside production').choices(ROLES),
  )
  .action(async (email: string, options: { username?: string; role?: AccountRole }) =>
    (await import('./user.command.js')).createUser(email, options),
  );

user
  .command('role')
  .description("Change an account's role")
  .argument('<email>')
  .addArgument(new Argument('<role>').choices(ROLES))
  .action(async (email: string, role: AccountRole) => (await import('./user.command.js')).setRole(email, role));

user
  .command('password')
  .summary("Set an account's password, and end its tokens")
  .description(
    "Set an account's password, and end its tokens. It is asked for at a hidden prompt, or read from the first line of stdin.",
  )
  .argument('<email>')
  .action(async (email: string) => (await import('./user.command.js')).setPassword(email));

await program.parseAsync().catch(exitOnError);
