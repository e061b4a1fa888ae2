import type { OpenAI } from 'openai';
import type { Log } from '#telemetry';
import { isBlank, legalCall, ownData } from '../history.js';
import type { Endpoint, Send } from '../http/endpoint.js';
import { fieldsOf, itemsOf } from '../loose-json.js';
import type { Attempt } from '../model.port.js';
import type { AssistantMessage, Message, ToolCall, UserMessage } from '../model.types.js';
import { optionalSettings } from '../optional-settings.js';
import type { Allows } from '../refusals.js';
import { RemoteModel } from '../remote.model.js';
import type { ReplyDraft } from '../reply/reply.draft.js';
import { strictIfPossible } from '../schema/strict.js';
import { type OutlineItem, ResponsesReader } from './responses.reader.js';

type InputItem = OpenAI.Responses.ResponseInputItem;

/** The Responses API, with nothing stored at the provider. */
export class ResponsesModel extends RemoteModel {
  constructor(
    name: string,
    private readonly endpoint: Endpoint,
    log: Log,
  ) {
    super(name, endpoint.connection.baseUrl, log);
  }

  protected async exchange(attempt: Attempt, allows: Allows, draft: ReplyDraft): Promise<unknown> {
    const reader = new ResponsesReader(draft);
    await this.endpoint.readReply(this.prepare(attempt, allows), (frame) => reader.read(frame), attempt, draft);
    return reader.opaqueData();
  }

  private prepare(attempt: Attempt, allows: Allows): Send {
    const { request, settings, stream } = attempt;
    const { temperature, topP, maxOutputTokens, outputSchema } = optionalSettings(attempt, allows);
    const body: OpenAI.Responses.ResponseCreateParams = {
      model: this.name,
      input: request.messages.flatMap((message) => this.toItems(message, allows)),
      store: false,
      temperature,
      top_p: topP,
      max_output_tokens: maxOutputTokens,
      ...(stream && { stream }),
    };
    if (request.tools.length) {
      // Left out, `strict` is on.
      body.tools = request.tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        parameters,
        strict: false,
      }));
    }
    if (outputSchema) body.text = { format: { type: 'json_schema', name: 'reply', ...strictIfPossible(outputSchema) } };
    if (request.cacheKey && allows('prompt_cache_key')) body.prompt_cache_key = request.cacheKey;
    if (allows('reasoning_effort', settings.reasoning)) body.reasoning = { effort: settings.reasoning };
    if (allows('include')) body.include = ['reasoning.encrypted_content'];
    return (client, options) => client.responses.create(this.endpoint.withExtraBody(body), options);
  }

  private toItems(message: Message, allows: Allows): InputItem | InputItem[] {
    if (message.role === 'tool')
      return { type: 'function_call_output', call_id: message.callId, output: message.content };
    if (message.role === 'user') return userItem(message);
    if (message.role === 'system') return { role: 'system', content: message.content };

    const outline = itemsOf(ownData(message, this.origin).outline).map(fieldsOf) as OutlineItem[];
    if (outline.length && describes(outline, message)) return replay(outline, message, allows);
    const calls = message.calls.map((call) => callItem(call));
    return isBlank(message.content) ? calls : [{ role: 'assistant', content: message.content }, ...calls];
  }
}

function userItem({ content: text, images = [] }: UserMessage): InputItem {
  const parts = images.map((image_url) => ({ type: 'input_image' as const, image_url, detail: 'auto' as const }));
  return { role: 'user', content: parts.length ? [{ type: 'input_text', text }, ...parts] : text };
}

function callItem(call: ToolCall, itemId?: string): InputItem {
  return { type: 'function_call', id: itemId, call_id: call.id, ...legalCall(call) };
}

/** False once the message has been cut or has lost a call: reasoning goes with what followed it, or not at all. */
function describes(outline: OutlineItem[], { content, calls }: AssistantMessage): boolean {
  const length = outline.reduce((sum, item) => sum + (item.type === 'message' ? item.length : 0), 0);
  const callIds = outline.flatMap((item) => (item.type === 'function_call' ? item.callId : []));
  return (
    length === content.length && callIds.length === calls.length && calls.every(({ id }, at) => id === callIds[at])
  );
}

function replay(outline: OutlineItem[], { content, calls }: AssistantMessage, allows: Allows): InputItem[] {
  // An item's id ties it to its reasoning, so the ids go only where that goes.
  const hasReasoning = outline.some(({ type }) => type === 'reasoning') && allows('past_reasoning');
  const items: InputItem[] = [];
  let offset = 0;
  for (const item of outline) {
    if (item.type === 'reasoning') {
      if (hasReasoning) items.push(item);
    } else if (item.type === 'function_call') {
      const call = calls.find(({ id }) => id === item.callId);
      if (call) items.push(callItem(call, hasReasoning ? item.id : undefined));
    } else if (item.type === 'message') {
      const { id, phase, length } = item;
      const text = content.slice(offset, (offset += length));
      const part = { type: 'output_text' as const, text, annotations: [] };
      items.push(
        hasReasoning && id
          ? { type: 'message', id, role: 'assistant', status: 'completed', content: [part], phase }
          : { role: 'assistant', content: text, phase },
      );
    }
  }
  return items;
}
