import type { LanguageModelV3FilePart, LanguageModelV3Message, LanguageModelV3ToolCallPart } from '@ai-sdk/provider';
import type { SdkLanguageModel } from '#config';
import { isBlank, legalCall, ownData, withTurnsTaken } from '../history.js';
import { itemsOf } from '../loose-json.js';
import type { AssistantMessage, Message, ModelRequest, ToolCall } from '../model.types.js';
import type { OutlinePart } from './sdk.reader.js';

type AssistantParts = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'];

interface Reader {
  version: SdkLanguageModel['specificationVersion'];
  origin: string;
  isClaude: boolean;
  allowsPastReasoning: () => boolean;
}

/** Other providers ignore it. */
const CACHE_POINT = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** A request's messages as the AI SDK's specification spells them. */
export function toSdkPrompt({ messages, cacheKey }: ModelRequest, reader: Reader): LanguageModelV3Message[] {
  const prompt: LanguageModelV3Message[] = [];
  const toolNames = new Map<string, string>();
  const spoken = withTurnsTaken(reader.isClaude ? messages.flatMap(withSharedPartApart) : messages);
  for (const message of spoken) {
    if (message.role === 'assistant') for (const call of message.calls) toolNames.set(call.id, legalCall(call).name);
    const [previous, next] = [prompt.at(-1), convert(message, toolNames, reader)];
    // Gemini wants the results of one reply in one message.
    if (previous?.role === 'tool' && next.role === 'tool') previous.content.push(...next.content);
    else prompt.push(next);
  }
  if (cacheKey) markCachePoints(prompt);
  return prompt;
}

/** Claude takes a system message in blocks, and caches only up to the end of one. */
function withSharedPartApart(message: Message): Message[] {
  if (message.role !== 'system') return [message];
  const { content, sharedLength = 0 } = message;
  const parts = [content.slice(0, sharedLength), content.slice(sharedLength).trimStart()];
  return parts.filter(Boolean).map((part) => ({ role: 'system', content: part }));
}

/**
 * After the part of the system message that sessions share, and at the end. Also where the request before this one ended, since
 * Anthropic looks only 20 blocks back from a point, and one reply's calls may be more.
 */
function markCachePoints(prompt: LanguageModelV3Message[]): void {
  const latestReply = prompt.findLastIndex(({ role }) => role === 'assistant');
  const points = [prompt.find(({ role }) => role === 'system'), prompt[latestReply - 1], prompt.at(-1)];
  for (const message of points) if (message) message.providerOptions = CACHE_POINT;
}

function convert(message: Message, toolNames: Map<string, string>, reader: Reader): LanguageModelV3Message {
  switch (message.role) {
    case 'system':
      return { role: 'system', content: message.content };
    case 'user': {
      const images = (message.images ?? []).map((url) => filePart(url, reader));
      return { role: 'user', content: [{ type: 'text', text: message.content }, ...images] };
    }
    case 'assistant':
      return { role: 'assistant', content: assistantParts(message, reader) };
    case 'tool': {
      const { callId: toolCallId, content: value } = message;
      const toolName = toolNames.get(toolCallId) as string;
      return {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } }],
      };
    }
  }
}

function filePart(dataUrl: string, { version }: Reader): LanguageModelV3FilePart {
  const mediaType = dataUrl.slice('data:'.length, dataUrl.indexOf(';'));
  const base64 = dataUrl.slice(dataUrl.indexOf(',') + 1);
  const data = version === 'v4' ? { type: 'data', data: base64 } : base64;
  return { type: 'file', mediaType, data: data as string };
}

function assistantParts(message: AssistantMessage, { origin, allowsPastReasoning }: Reader): AssistantParts {
  const { content, calls } = message;
  const kept = itemsOf(ownData(message, origin).outline) as OutlinePart[];
  const outline = kept.length && allowsPastReasoning() ? kept : [];
  const lengths = outline.flatMap((part) => (part.type === 'text' ? part.length : []));
  // A text that has since been cut, or had its thinking taken out, stands whole in the first place.
  const isAsWritten = lengths.reduce((sum, length) => sum + length, 0) === content.length;
  const unsaid = { text: content, calls: new Map(calls.map((call) => [call.id, call])) };
  const takeText = (length: number): AssistantParts => {
    const text = unsaid.text.slice(0, length);
    unsaid.text = unsaid.text.slice(length);
    return isBlank(text) ? [] : [{ type: 'text', text }];
  };

  const parts = outline.flatMap((part): AssistantParts => {
    const withOptions = (made: AssistantParts): AssistantParts =>
      made.map((each) => ({ ...each, providerOptions: part.metadata }));
    if (part.type === 'reasoning') return withOptions([{ type: 'reasoning', text: part.text }]);
    if (part.type === 'text') return withOptions(takeText(isAsWritten ? part.length : Infinity));
    const call = unsaid.calls.get(part.callId);
    unsaid.calls.delete(part.callId);
    return call ? withOptions([callPart(call)]) : [];
  });
  return [...parts, ...takeText(Infinity), ...[...unsaid.calls.values()].map(callPart)];
}

function callPart(call: ToolCall): LanguageModelV3ToolCallPart {
  const { name, arguments: text } = legalCall(call);
  return { type: 'tool-call', toolCallId: call.id, toolName: name, input: JSON.parse(text) };
}
