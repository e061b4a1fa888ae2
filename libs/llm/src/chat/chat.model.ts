import type { OpenAI } from 'openai';
import { isBlank, legalCall, legalUserMessage, ownData } from '../history.js';
import type { Send } from '../http/endpoint.js';
import { fieldsOf, isObject } from '../loose-json.js';
import type { Attempt } from '../model.port.js';
import type { AssistantMessage, Message, UserMessage } from '../model.types.js';
import type { Allows } from '../refusals.js';
import { RemoteModel, type ReplyReader } from '../remote.model.js';
import type { ReplyDraft } from '../reply/reply.draft.js';
import { ChatReader } from './chat.reader.js';

type WireMessage = OpenAI.ChatCompletionMessageParam;

// Some providers refuse a user's message straight after a tool's, and none minds this between them.
const NO_REPLY: WireMessage = { role: 'assistant', content: '(No reply was given.)' };

// What Gemini takes in place of the signature of a call that it did not make.
const NO_SIGNATURE = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** Chat Completions. */
export class ChatModel extends RemoteModel {
  protected prepare({ request, effort, stream }: Attempt, allows: Allows): Send {
    const body: OpenAI.ChatCompletionCreateParams = {
      model: this.name,
      messages: this.toWire(request.messages, allows),
      ...(stream && { stream }),
    };
    if (request.tools.length) {
      body.tools = request.tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      }));
    }
    const mayReason = !request.tools.length || allows('reasoning_with_tools');
    if (allows('reasoning_effort')) body.reasoning_effort = mayReason ? (effort as OpenAI.ReasoningEffort) : 'none';
    if (stream && allows('stream_options')) body.stream_options = { include_usage: true };
    return (client, options) => client.chat.completions.create(body, options);
  }

  protected reader(draft: ReplyDraft): ReplyReader {
    return new ChatReader(draft);
  }

  private toWire(messages: Message[], allows: Allows): WireMessage[] {
    const wire: WireMessage[] = [];
    for (const message of messages) {
      if (message.role === 'tool') {
        wire.push({ role: 'tool', tool_call_id: message.callId, content: message.content });
      } else if (message.role === 'system') {
        wire.push({ role: 'system', content: message.content });
      } else if (message.role === 'user') {
        if (wire.at(-1)?.role === 'tool') wire.push(NO_REPLY);
        wire.push(userToWire(message, allows));
      } else if (message.calls.length || !isBlank(message.content)) {
        wire.push(this.assistantToWire(message, allows));
      }
    }
    return wire;
  }

  private assistantToWire(message: AssistantMessage, allows: Allows): WireMessage {
    const { reasoning, signatures } = ownData(message, this.origin);
    const wire: OpenAI.ChatCompletionAssistantMessageParam & { reasoning_content?: string } = {
      ...(isObject(reasoning) && allows('past_reasoning') && reasoning),
      role: 'assistant',
      content: isBlank(message.content) ? null : message.content,
    };
    if (!message.calls.length) return wire;

    if (wire.reasoning_content === undefined && !allows('calls_without_reasoning')) wire.reasoning_content = '';
    const needsStandIn = !signatures && !allows('unsigned_calls');
    wire.tool_calls = message.calls.map((call) => ({
      id: call.id,
      type: 'function',
      function: legalCall(call),
      extra_content: needsStandIn ? NO_SIGNATURE : fieldsOf(signatures)[call.id],
    }));
    return wire;
  }
}

function userToWire(message: UserMessage, allows: Allows): WireMessage {
  const { text, images } = legalUserMessage(message, allows);
  const parts = images.map((url) => ({ type: 'image_url' as const, image_url: { url } }));
  return { role: 'user', content: parts.length ? [{ type: 'text', text }, ...parts] : text };
}
