/** How each provider says that a request is longer than the model takes. */
const WORDINGS: Record<string, RegExp> = {
  OpenAI: /context_length_exceeded|exceeds? the context window|input tokens exceed the configured limit/i,
  'OpenAI, vLLM, DeepSeek, Mistral, OpenRouter, xAI': /maximum (context|prompt) length/i,
  // A 429, though waiting can't help: the one request is over the whole allowance of a minute.
  'OpenAI, Groq': /request too large/i,
  Anthropic: /prompt is too long|exceeds? context limit/i,
  Bedrock: /input is too long|too many input tokens/i,
  Gemini: /exceeds the maximum number of tokens/i,
  Groq: /reduce the length of the messages/i,
  'llama.cpp': /exceed_context_size|exceeds the available context|larger than the max context size/i,
  'LM Studio': /greater than the context length|when context (the )?overflows|context size has been exceeded/i,
  Ollama: /prompt too long|exceeded max context length|exceeds the context length/i,
  'Together, SGLang': /longer than the model's context length|exceeds the maximum allowed (input )?length/i,
  'Together, Text Generation Inference': /`?inputs`? tokens \+ `?max_new_tokens`? must be/i,
  'Moonshot, MiniMax': /exceeded model token limit|context window exceeds limit/i,
};

export function isOverflow(said: string): boolean {
  return Object.values(WORDINGS).some((wording) => wording.test(said));
}

/** The window that vLLM and OpenAI name. Only at the start, since an error can go on to quote a user's words. */
export function windowIn(said: string): number | undefined {
  return Number(/^This model's maximum context length is (\d+) tokens/.exec(said)?.[1]) || undefined;
}
