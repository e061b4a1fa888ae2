import type { OpenAI } from 'openai';
import type { Log } from '#telemetry';
import { AttemptError } from '../attempt.error.js';
import type { Endpoint } from '../http/endpoint.js';
import type { Fields } from '../loose-json.js';
import type { Attempt } from '../model.port.js';
import { isOpenAiModel } from '../openai-models.js';
import { optionalSettings } from '../optional-settings.js';
import { type Allows, PartMisused } from '../refusals.js';
import { RemoteModel } from '../remote.model.js';
import type { ReplyDraft } from '../reply/reply.draft.js';
import { strictIfPossible } from '../schema/strict.js';
import { estimateInput } from '../usage.js';
import { toChatMessages } from './chat.messages.js';
import { ChatReader } from './chat.reader.js';
import { isFromOllama, readOllamaWindow, SMALLEST_OLLAMA_WINDOW, usesGrammars } from './local-servers.js';

type Body = OpenAI.ChatCompletionCreateParams & { cache_control?: { type: 'ephemeral' } };

/** Chat Completions. */
export class ChatModel extends RemoteModel {
  constructor(
    name: string,
    private readonly endpoint: Endpoint,
    log: Log,
  ) {
    super(name, endpoint.connection.baseUrl, log);
  }

  protected async exchange(attempt: Attempt, allows: Allows, draft: ReplyDraft): Promise<unknown> {
    const body = this.bodyOf(attempt, allows);
    const mayLoseCalls = Boolean(body.response_format && body.tools && !attempt.request.output?.isDue);
    const reader = new ChatReader(draft);
    const believedWindow = this.windowTokens;
    let isOllama = false;
    const onFrame = (frame: Fields): boolean => {
      if (mayLoseCalls && usesGrammars(frame)) throw new PartMisused('schema_with_tools');
      if (!isOllama && isFromOllama(frame)) {
        isOllama = true;
        if (!believedWindow && estimateInput(attempt.request) > SMALLEST_OLLAMA_WINDOW / 2) draft.hold();
      }
      return reader.read(frame);
    };
    const sent = this.endpoint.withExtraBody(body);
    await this.endpoint.readReply(
      (client, options) => client.chat.completions.create(sent, options),
      onFrame,
      attempt,
      draft,
    );
    if (isOllama) await this.refuseIfCut(attempt, draft, believedWindow);
    return reader.opaqueData();
  }

  private bodyOf(attempt: Attempt, allows: Allows): Body {
    const { request, settings, stream } = attempt;
    const { temperature, topP, maxOutputTokens, outputSchema } = optionalSettings(attempt, allows);
    const body: Body = {
      model: this.name,
      messages: toChatMessages(request.messages, this.origin, allows),
      temperature,
      top_p: topP,
      ...(stream && { stream }),
    };
    if (request.tools.length) {
      body.tools = request.tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      }));
    }
    if (maxOutputTokens) body[allows('max_tokens') ? 'max_tokens' : 'max_completion_tokens'] = maxOutputTokens;
    if (outputSchema)
      body.response_format = { type: 'json_schema', json_schema: { name: 'reply', ...strictIfPossible(outputSchema) } };
    const mayReason = !body.tools || allows('reasoning_with_tools');
    const effort = mayReason ? settings.reasoning : 'none';
    if (allows('reasoning_effort', settings.reasoning)) body.reasoning_effort = effort;
    if (stream && allows('stream_options')) body.stream_options = { include_usage: true };
    return request.cacheKey ? { ...body, ...this.cacheFields(request.cacheKey, allows) } : body;
  }

  /** Only for those that have a use for them, since some providers refuse an unknown field. */
  private cacheFields(key: string, allows: Allows): Pick<Body, 'prompt_cache_key' | 'cache_control'> {
    // OpenRouter's name for Claude, which it caches only when asked.
    if (/^~?anthropic\//.test(this.name))
      return allows('cache_control') ? { cache_control: { type: 'ephemeral' } } : {};
    const isOpenAi = isOpenAiModel(this.name, this.endpoint.connection.baseUrl);
    return isOpenAi && allows('prompt_cache_key') ? { prompt_cache_key: key } : {};
  }

  /** Ollama answers a request that is too long from what is left of it, and does not say so. */
  private async refuseIfCut({ request, signal }: Attempt, draft: ReplyDraft, believedWindow?: number): Promise<void> {
    const windowTokens = await readOllamaWindow(this.endpoint, this.name, signal);
    const isNews = windowTokens !== believedWindow;
    this.windowTokens = windowTokens ?? this.windowTokens;
    if (!windowTokens) return draft.release();
    // It drops whole messages, after which its count looks harmless. A single message is cut to the window.
    const isCut = (isNews && estimateInput(request) > windowTokens) || (draft.usage?.input ?? 0) >= windowTokens;
    if (!isCut) return draft.release();
    throw new AttemptError('context_overflow', `The request is longer than Ollama's window of ${windowTokens} tokens.`);
  }
}
