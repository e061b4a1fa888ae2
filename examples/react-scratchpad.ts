// ReAct with the action carried in prose: the model writes it, and this script parses it back out.
// Standalone on purpose: copy this file anywhere that has the `openai` package.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parseArgs, stripVTControlCharacters } from 'node:util';
import OpenAI from 'openai';

const DEFAULT_QUESTION = "What is 15% of Dubai's population, and what is the weather there?";
const REQUEST_SECONDS = 120;

const HELP = `Usage: npx tsx react-scratchpad.ts [options]

A ReAct agent that writes its actions as text. Its search and weather tools return toy data.

  -q, --question TEXT  Default: ${DEFAULT_QUESTION}
  --model NAME         Default: gpt-4o-mini
  --max-steps N        Most model replies, 1 to 100. Default: 10
  --show-prompt        Print the whole prompt before each request
  --no-interactive     Do not offer ask_user, even in a terminal
  -h, --help           Print this help

Reads OPENAI_API_KEY and OPENAI_BASE_URL from the environment, then from ./.env.`;

// Toy data: made up for this example, and labelled so wherever the model sees it.
const TOY_CITIES = [
  { name: 'Dubai', population: 3_600_000, celsius: 35, sky: 'sunny' },
  { name: 'London', population: 8_900_000, celsius: 12, sky: 'light rain' },
  { name: 'Paris', population: 2_100_000, celsius: 16, sky: 'cloudy' },
  { name: 'Tokyo', population: 14_000_000, celsius: 21, sky: 'clear' },
];

function citiesIn(text: string): typeof TOY_CITIES {
  const found = TOY_CITIES.filter((city) => text.toLowerCase().includes(city.name.toLowerCase()));
  if (found.length === 0) throw new Error(`the toy data covers only ${TOY_CITIES.map((city) => city.name).join(', ')}`);
  return found;
}

function search(query: string): string {
  const facts = citiesIn(query).map((city) => `${city.name} has a population of ${city.population}.`);
  return `[toy data] ${facts.join(' ')}`;
}

function weather(place: string, unit = 'celsius'): string {
  const reports = citiesIn(place).map(({ name, celsius, sky }) => {
    const temperature = unit === 'fahrenheit' ? `${Math.round(celsius * 1.8 + 32)}°F` : `${celsius}°C`;
    return `${name}: ${temperature}, ${sky}.`;
  });
  return `[toy data] ${reports.join(' ')}`;
}

function time(timeZone: string): string {
  return `${new Date().toLocaleString('en-GB', { timeZone, dateStyle: 'full', timeStyle: 'short' })} (${timeZone})`;
}

/** A parser that knows only arithmetic, so nothing the model writes can run as code. */
function calculate(expression: string): string {
  if (expression.length > 500) throw new Error('the expression is longer than 500 characters');
  const tokens: string[] = expression.match(/\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+(?:e[+-]?\d+)?|\*\*|\S/gi) ?? [];
  const take = (...wanted: string[]): string | undefined =>
    wanted.includes(tokens[0] ?? '') ? tokens.shift() : undefined;
  const unexpected = (): Error =>
    new Error(`unexpected ${tokens[0] ? `"${tokens[0]}"` : 'end'}; use only numbers, + - * / ^ % and parentheses`);

  function sum(): number {
    let value = product();
    for (let sign; (sign = take('+', '-'));) value += sign === '+' ? product() : -product();
    return value;
  }
  function product(): number {
    let value = power();
    for (let sign; (sign = take('*', '/'));) value = sign === '*' ? value * power() : value / power();
    return value;
  }
  function power(): number {
    const sign = take('+', '-');
    if (sign) return sign === '-' ? -power() : power();
    const base = operand() / (take('%') ? 100 : 1);
    return take('^', '**') ? base ** power() : base;
  }
  function operand(): number {
    if (take('(')) {
      const value = sum();
      if (!take(')')) throw unexpected();
      return value;
    }
    const value = Number(tokens[0]?.replace(/(?<=\d),/g, ''));
    if (Number.isNaN(value)) throw unexpected();
    tokens.shift();
    return value;
  }

  const result = sum();
  if (tokens.length > 0) throw unexpected();
  if (!Number.isFinite(result)) throw new Error('the result is not a finite number');
  return String(Number(result.toPrecision(15)));
}

function askUser(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: true });
  return new Promise((resolve) => {
    let reply: string | undefined;
    // Left alone, readline closes on Ctrl-C, which would pass for declining.
    terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    terminal.on('close', () => {
      if (reply === undefined) process.stderr.write('\n');
      resolve(reply || 'The user declined to answer.');
    });
    terminal.question(`${stripVTControlCharacters(question)}\n> `, (line) => {
      reply = line.trim();
      terminal.close();
    });
  });
}

interface Tool {
  name: string;
  description: string;
  run: (input: string) => string | Promise<string>;
}

const TOOLS: Tool[] = [
  { name: 'search', description: "Looks up a city's population in toy data. Input: a query.", run: search },
  {
    name: 'calculator',
    description: 'Does arithmetic with + - * / ^, % (per cent) and parentheses. Input: an expression.',
    run: calculate,
  },
  { name: 'weather', description: "Gives a city's weather from toy data. Input: the city.", run: weather },
  {
    name: 'time',
    description: 'Gives the current date and time. Input: a time zone such as Asia/Dubai or UTC.',
    run: (zone) => time(zone || 'UTC'),
  },
];

const ASK_USER: Tool = {
  name: 'ask_user',
  description: 'Asks the user for something that only they know. Input: your question.',
  run: askUser,
};

function instructions(tools: Tool[]): string {
  return `Answer the question step by step, with these tools:

${tools.map((tool) => `${tool.name}: ${tool.description}`).join('\n')}

To use a tool, write these three lines and stop. Its result comes back as an Observation.

Thought: what you need next, and why
Action: the tool's name
Action Input: its input, as plain text

When you can answer, write these two instead. Say so if the answer rests on toy data.

Thought: how you know
Final Answer: the answer`;
}

// Models often put the labels in bold.
const label = (name: string): string => String.raw`^[ \t]*\**(?:${name})\**:(?:\*\*)?`;
const ANY_LABEL = label('Thought|Action|Action Input|Final Answer');

function field(reply: string, name: string): string | undefined {
  return new RegExp(`${label(name)}([^]*?)(?=${ANY_LABEL}|(?![^]))`, 'im').exec(reply)?.[1]?.trim();
}

function before(reply: string, name: string): string {
  return reply.split(new RegExp(label(name), 'im'))[0] ?? '';
}

interface Step {
  /** What goes on the scratchpad. */
  text: string;
  thought?: string;
  action?: string;
  input?: string;
  answer?: string;
}

function parse(reply: string): Step {
  // A server may ignore the stop sequence; what follows an invented Observation is invented too.
  const text = before(reply, 'Observation').trim();
  const work = before(text, 'Final Answer');
  const thought = field(work, 'Thought');
  const action = field(work, 'Action')?.replace(/^[`"']|[`"']$/g, '');
  if (!action) {
    const answer = new RegExp(`${label('Final Answer')}([^]*)`, 'im').exec(text)?.[1]?.trim();
    return { text, thought, answer };
  }
  // An answer written after an action is a guess at its result, so it is dropped.
  const input = field(work, 'Action Input')?.replace(/^([`"'])(.*)\1$/s, '$2');
  return { text: work.trim(), thought, action, input };
}

async function observe(tools: Tool[], { action, input }: Step): Promise<string> {
  if (!action || input === undefined) {
    return 'Error: malformed reply. Write "Action:" and "Action Input:" lines, or a "Final Answer:" line.';
  }
  const tool = tools.find(({ name }) => name === action.toLowerCase());
  if (!tool) return `Error: unknown tool "${action}". Use one of: ${tools.map(({ name }) => name).join(', ')}.`;
  try {
    return await tool.run(input);
  } catch (error) {
    return `Error: ${(error as Error).message}.`;
  }
}

function print(label: string, text: string): void {
  console.log(`${label}: ${stripVTControlCharacters(text)}`);
}

function connect(): OpenAI {
  if (existsSync('.env')) process.loadEnvFile();
  const apiKey = process.env.OPENAI_API_KEY?.trim();
  const baseURL = process.env.OPENAI_BASE_URL?.trim() || undefined;
  if (!apiKey) throw new Error('OPENAI_API_KEY is not set. Set it in the environment or in .env.');
  if (baseURL && !(/^https?:\/\//i.test(baseURL) && URL.canParse(baseURL))) {
    throw new Error('OPENAI_BASE_URL must be an http:// or https:// URL.');
  }
  return new OpenAI({ apiKey, baseURL, maxRetries: 0 });
}

async function complete(
  client: OpenAI,
  request: OpenAI.ChatCompletionCreateParamsNonStreaming,
): Promise<OpenAI.ChatCompletionMessage> {
  const server = new URL(client.baseURL).origin;
  // The SDK's own timeout stops counting at the response headers.
  const signal = AbortSignal.timeout(REQUEST_SECONDS * 1000);
  const completion = await client.chat.completions.create(request, { signal }).catch((error: Error) => {
    if (signal.aborted) throw new Error(`${server} gave no reply within ${REQUEST_SECONDS} seconds.`);
    if (error instanceof OpenAI.APIConnectionError) throw new Error(`Cannot reach ${server}. Check OPENAI_BASE_URL.`);
    const reason = error.message.replaceAll(String(client.apiKey), '[key]').slice(0, 300);
    throw new Error(`The request to ${server} failed: ${reason}`);
  });
  const message = completion?.choices?.[0]?.message;
  if (!message) throw new Error(`${server} did not send a chat completion. Check OPENAI_BASE_URL.`);
  return message;
}

async function main(): Promise<void> {
  const { values: flags } = parseArgs({
    options: {
      'show-prompt': { type: 'boolean' },
      'no-interactive': { type: 'boolean' },
      question: { type: 'string', short: 'q', default: DEFAULT_QUESTION },
      model: { type: 'string', default: 'gpt-4o-mini' },
      'max-steps': { type: 'string', default: '10' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (flags.help) return console.log(HELP);
  const maxSteps = Number(flags['max-steps']);
  if (!Number.isInteger(maxSteps) || maxSteps < 1 || maxSteps > 100) {
    throw new Error('--max-steps must be a whole number from 1 to 100.');
  }
  if (!flags.question.trim()) throw new Error('--question must not be empty.');
  if (!flags.model.trim()) throw new Error('--model must not be empty.');

  const client = connect();
  const tools = process.stdin.isTTY && !flags['no-interactive'] ? [...TOOLS, ASK_USER] : TOOLS;
  const system = instructions(tools);
  let scratchpad = `Question: ${flags.question}\n`;
  print('Question', flags.question);

  for (let count = 0; count < maxSteps; count++) {
    console.log();
    if (flags['show-prompt'])
      console.log(stripVTControlCharacters(`--- prompt ---\n${system}\n\n${scratchpad}--- end ---`));
    const reply = await complete(client, {
      model: flags.model,
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: scratchpad },
      ],
      stop: ['\nObservation:'],
    });
    const step = parse(reply.content ?? '');
    if (step.thought) print('Thought', step.thought);
    if (step.answer) return print('Final Answer', step.answer);
    if (step.action) print('Action', step.action);
    else if (!step.thought && step.text) print('Reply', step.text);
    if (step.input !== undefined) print('Action Input', step.input);

    const observation = await observe(tools, step);
    print('Observation', observation);
    scratchpad += `${step.text}\nObservation: ${observation}\n`;
  }
  throw new Error(`No final answer within the limit of --max-steps ${maxSteps}.`);
}

// No top-level await, so that a copy also runs in a CommonJS project.
main().catch((error: Error) => {
  console.error(`Error: ${stripVTControlCharacters(error.message).replace(/\s+/g, ' ')}`);
  process.exitCode = 1;
});
