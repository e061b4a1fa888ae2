import type { INestApplicationContext } from '@nestjs/common';
import { Config } from '#config';
import { messageOf } from '#core';
import { Embedder, ModelCaller, ModelCatalog, type ModelRequest, type Reply } from '#llm';
import { type Check, fault } from './check.js';
import { cureFor, settingsOf } from './model-cures.js';

const TOOL = {
  name: 'get_weather',
  description: 'Get the weather in a city.',
  parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
};
const CALL_REQUEST: ModelRequest = {
  messages: [{ role: 'user', content: 'Call get_weather for the city of Lima.' }],
  tools: [TOOL],
};
const TEXT_REQUEST: ModelRequest = { messages: [{ role: 'user', content: 'Say hello.' }], tools: [] };
const ENABLE_TOOLS =
  "a model that can call tools, and have its server parse calls: llama.cpp needs a chat template with tools, and vLLM --enable-auto-tool-choice with the model's --tool-call-parser.";

export function modelChecks(app: INestApplicationContext): Check[] {
  const config = app.get(Config);
  if (config.isOffline) {
    const finding = 'none is set, so the offline one answers. Set OPENAI_API_KEY or OPENAI_BASE_URL for a real one.';
    return [{ subject: 'Model', run: () => Promise.resolve(finding) }];
  }
  const { UTILITY_MODEL, CHAT_MODEL, FALLBACK_MODELS } = config.env;
  const agents = [...config.agents.values()];
  const forRuns = [CHAT_MODEL, ...FALLBACK_MODELS, ...agents.map(({ model }) => model)];
  const forText = [UTILITY_MODEL, ...agents.map(({ utilityModel }) => utilityModel)];
  const named = [...app.get(ModelCatalog).names(), ...agents.map(({ model }) => model), ...forText];
  const checks = [...new Set(named.flatMap((name) => name ?? []))].map((name): Check => {
    const isOnlyForText = forText.includes(name) && !forRuns.includes(name);
    const check = isOnlyForText ? checkText : checkToolCall;
    return { subject: `Model ${name}`, run: (signal) => check(app, name, signal) };
  });
  return [...checks, { subject: 'Embeddings', run: (signal) => checkEmbeddings(app, signal) }];
}

async function checkText(app: INestApplicationContext, name: string, signal: AbortSignal): Promise<string> {
  const { seconds } = await ask(app, name, TEXT_REQUEST, signal);
  return `answered in ${seconds} s.`;
}

async function checkToolCall(app: INestApplicationContext, name: string, signal: AbortSignal): Promise<string> {
  const config = app.get(Config);
  const { reply, seconds } = await ask(app, name, CALL_REQUEST, signal);
  if (reply.calls.some((call) => call.name === TOOL.name)) {
    return `${config.env.STREAM_TOKENS ? 'streamed' : 'made'} a tool call in ${seconds} s.`;
  }
  const problem = 'It answers, but did not call the tool that it was told to call';
  throw fault(problem, `Set ${settingsOf(name, config).name} to ${ENABLE_TOOLS}`);
}

async function ask(
  app: INestApplicationContext,
  name: string,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<{ reply: Reply; seconds: string }> {
  const startedAt = performance.now();
  const outcome = await app.get(ModelCaller).probe(name, { request: () => request, signal });
  if ('code' in outcome) throw fault(outcome.message, cureFor(outcome.code, settingsOf(name, app.get(Config))));
  return { reply: outcome, seconds: ((performance.now() - startedAt) / 1000).toFixed(1) };
}

async function checkEmbeddings(app: INestApplicationContext, signal: AbortSignal): Promise<string> {
  const config = app.get(Config);
  const embedder = app.get(Embedder);
  if (!embedder.model) return 'off, so memories are found by keywords alone.';
  try {
    const [vector] = await embedder.embed(['A test of the embedding model.'], signal);
    return `${embedder.model} gave a vector of ${vector?.length} numbers.`;
  } catch (error) {
    const { url, key } = settingsOf(config.env.EMBEDDING_MODEL, config);
    const cure = `Check ${url} and ${key}, and that EMBEDDING_MODEL names an embedding model there. EMBEDDING_MODEL=none does without.`;
    throw fault(messageOf(error), cure);
  }
}
