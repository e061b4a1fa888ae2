// ReAct with the action carried as a native tool call, and the thought as one of its arguments.
// Standalone on purpose: copy this file anywhere that has the `openai` package.
import { existsSync } from 'node:fs';
import { parseArgs, stripVTControlCharacters } from 'node:util';
import OpenAI from 'openai';

const DEFAULT_QUESTION = "What is 15% of Dubai's population, and what is the weather there?";
const REQUEST_SECONDS = 120;

const HELP = `Usage: npx tsx react-tool-calling.ts [options]

A ReAct agent that uses native tool calls. Its search and weather tools return toy data.

  -q, --question TEXT  Default: ${DEFAULT_QUESTION}
  --model NAME         Default: gpt-4o-mini
  --max-steps N        Most model replies, 1 to 100. Default: 10
  --show-schemas       Print the tool schemas before the first request
  --no-parallel        Ask the model for at most one call in each reply
  --strict             Send strict schemas: every property required, optional ones nullable
  -h, --help           Print this help

Reads OPENAI_API_KEY and OPENAI_BASE_URL from the environment, then from ./.env.`;

const INSTRUCTIONS =
  'Answer the question step by step with the tools. In each call, put your reason for it in "thought". ' +
  'When you can answer, reply without a call. Say so if the answer rests on toy data.';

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

/** Every parameter here is a string. */
interface Parameter {
  description: string;
  optional?: boolean;
  choices?: string[];
}

interface Tool {
  name: string;
  description: string;
  parameters: Record<string, Parameter>;
  run: (input: Record<string, string | undefined>) => string;
}

const TOOLS: Tool[] = [
  {
    name: 'search',
    description: "Looks up a city's population in toy data.",
    parameters: { query: { description: 'What to look up.' } },
    run: ({ query = '' }) => search(query),
  },
  {
    name: 'calculator',
    description: 'Does arithmetic.',
    parameters: { expression: { description: 'Numbers with + - * / ^, % (per cent) and parentheses.' } },
    run: ({ expression = '' }) => calculate(expression),
  },
  {
    name: 'weather',
    description: "Gives a city's weather from toy data.",
    parameters: {
      city: { description: "The city's name." },
      unit: { description: 'Celsius by default.', optional: true, choices: ['celsius', 'fahrenheit'] },
    },
    run: ({ city = '', unit }) => weather(city, unit),
  },
  {
    name: 'time',
    description: 'Gives the current date and time.',
    parameters: { timezone: { description: 'A time zone such as Asia/Dubai; UTC by default.', optional: true } },
    run: ({ timezone }) => time(timezone || 'UTC'),
  },
];

// The thought comes first, so that the model gives its reason before it picks the values.
function parametersOf(tool: Tool): [string, Parameter][] {
  return Object.entries({ thought: { description: 'Why you are making this call.' }, ...tool.parameters });
}

function schemaOf(tool: Tool, strict: boolean): OpenAI.ChatCompletionFunctionTool {
  const properties: Record<string, object> = {};
  const required: string[] = [];
  for (const [name, { description, optional, choices }] of parametersOf(tool)) {
    // Strict mode has no optional properties: the model leaves one out by sending null.
    properties[name] =
      strict && optional
        ? { type: ['string', 'null'], description, enum: choices && [...choices, null] }
        : { type: 'string', description, enum: choices };
    if (strict || !optional) required.push(name);
  }
  const parameters = { type: 'object', properties, required, ...(strict && { additionalProperties: false }) };
  return {
    type: 'function',
    function: { name: tool.name, description: tool.description, parameters, ...(strict && { strict }) },
  };
}

function readObject(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return value && typeof value === 'object' && !Array.isArray(value) ? { ...value } : undefined;
  } catch {
    return undefined;
  }
}

// Checked even under --strict, which some servers ignore.
function validate(tool: Tool, args: Record<string, unknown>): Record<string, string> {
  const input: Record<string, string> = {};
  for (const [name, { optional, choices }] of parametersOf(tool)) {
    const value = args[name] ?? undefined;
    if (value === undefined && optional) continue;
    if (typeof value !== 'string')
      throw new Error(`"${name}" ${value === undefined ? 'is required' : 'must be a string'}`);
    if (choices && !choices.includes(value)) throw new Error(`"${name}" must be one of: ${choices.join(', ')}`);
    input[name] = value;
  }
  return input;
}

function observe(name: string, args: Record<string, unknown> | undefined): string {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (!tool) return `Error: unknown tool "${name}". Use one of: ${TOOLS.map((known) => known.name).join(', ')}.`;
  if (!args) return 'Error: malformed arguments. Send one JSON object.';
  try {
    return tool.run(validate(tool, args));
  } catch (error) {
    return `Error: ${(error as Error).message}.`;
  }
}

function act(call: OpenAI.ChatCompletionMessageFunctionToolCall): OpenAI.ChatCompletionToolMessageParam {
  const args = readObject(call.function.arguments);
  const { thought, ...input } = args ?? {};
  if (typeof thought === 'string') print('Thought', thought);
  print('Action', call.function.name);
  print('Action Input', args ? JSON.stringify(input) : String(call.function.arguments));
  const observation = observe(call.function.name, args);
  print('Observation', observation);
  return { role: 'tool', tool_call_id: call.id, content: observation };
}

// Some servers refuse a history that holds unreadable arguments.
function replayable(call: OpenAI.ChatCompletionMessageFunctionToolCall): typeof call {
  return readObject(call.function.arguments) ? call : { ...call, function: { ...call.function, arguments: '{}' } };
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
      'show-schemas': { type: 'boolean' },
      'no-parallel': { type: 'boolean' },
      strict: { type: 'boolean', default: false },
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

  const tools = TOOLS.map((tool) => schemaOf(tool, flags.strict));
  if (flags['show-schemas']) console.log(JSON.stringify(tools, null, 2));
  const client = connect();
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    { role: 'system', content: INSTRUCTIONS },
    { role: 'user', content: flags.question },
  ];
  print('Question', flags.question);

  for (let count = 0; count < maxSteps; count++) {
    console.log();
    const reply = await complete(client, {
      model: flags.model,
      messages,
      tools,
      ...(flags['no-parallel'] && { parallel_tool_calls: false }),
    });
    const text = (reply.content || reply.refusal)?.trim();
    const calls = reply.tool_calls?.filter((call) => 'function' in call) ?? [];
    if (calls.length > 0) {
      if (text) print('Reasoning', text);
      messages.push({ role: 'assistant', content: text || null, tool_calls: calls.map(replayable) }, ...calls.map(act));
    } else if (text) {
      return print('Final Answer', text);
    } else {
      const observation = 'Error: malformed reply. It was empty: call a tool or give the answer.';
      print('Observation', observation);
      messages.push({ role: 'user', content: `Observation: ${observation}` });
    }
  }
  throw new Error(`No final answer within the limit of --max-steps ${maxSteps}.`);
}

// No top-level await, so that a copy also runs in a CommonJS project.
main().catch((error: Error) => {
  console.error(`Error: ${stripVTControlCharacters(error.message).replace(/\s+/g, ' ')}`);
  process.exitCode = 1;
});
