import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, isOfTeam } from '#auth';
import { Config } from '#config';
import { estimateTokens, ignoreRefusal, shorten } from '#core';
import { MAX_ATTACHMENTS } from '#files';
import type { GivenTurn } from '#runs';
import type { SentMessage } from '../chat/decoder.js';
import type { SentText } from '../text-replies.js';
import { read } from '../read-request.js';
import { type Piece, textIn, UserContents, withinLength } from '../user-content.js';
import type { CompletionRequestDto } from './openai.dto.js';

const MOST_TURNS = 1000;
const UNREAD_FILE = '(A file was sent here, which is not shown.)';

const part = z.union(
  [
    z.object({ text: z.string() }),
    z.object({ image_url: z.object({ url: z.string() }) }).transform(({ image_url }) => image_url),
    z.object({ file: z.object({ file_id: z.string() }) }).transform(({ file }) => ({ fileId: file.file_id })),
    z
      .object({ file: z.object({ file_data: z.string(), filename: z.string().optional() }) })
      .transform(({ file }) => ({ url: file.file_data, name: file.filename })),
  ],
  'a part must be text, an image_url or a file',
);

const asParts = (content: unknown): unknown => (typeof content === 'string' ? [{ text: content }] : content);
const contentSchema = z.preprocess(
  asParts,
  z.array(part, 'there must be a user message, with text or a list of parts').max(1000),
);

/** For the messages before the last, where what can't be read is left out: a client would send it again for ever. */
function readablePieces({ content }: SentMessage): Piece[] {
  const parts = asParts(content);
  return Array.isArray(parts) ? parts.slice(0, 1000).flatMap((given) => part.safeParse(given).data ?? []) : [];
}

/** Reads a request of OpenAI's. */
@Injectable()
export class OpenAiDecoder {
  constructor(
    private readonly contents: UserContents,
    private readonly config: Config,
  ) {}

  async read(caller: Caller, { model, messages }: CompletionRequestDto, isAgent: boolean): Promise<SentText> {
    const last = messages.findLastIndex(({ role }) => role === 'user');
    const pieces = read(contentSchema, messages[last]?.content, 'messages');
    const { text, attachments } = await this.contents.read(caller, pieces);

    const systemMessages = messages.filter(({ role }) => role === 'system' || role === 'developer');
    const system = withinLength(textIn(systemMessages.flatMap(readablePieces)), 'The system messages') || undefined;
    const options = {
      attachments,
      // An end user can write any role into a request, so theirs are only their own words.
      ...(isOfTeam(caller) ? { instructions: system } : { preface: system }),
      history: isAgent ? await this.readHistory(caller, model, messages.slice(0, last)) : undefined,
    };
    return { to: isAgent ? { agent: model } : { sessionId: model }, message: text, options, messages };
  }

  /** From the end, and only as much as a model can be given. */
  private async readHistory(caller: Caller, agent: string, messages: SentMessage[]): Promise<GivenTurn[]> {
    const { contextTokens } = this.config.settingsOf(this.config.agents.get(agent) ?? {});
    const room = { tokens: contextTokens, files: MAX_ATTACHMENTS };
    const turns: GivenTurn[] = [];
    let replies: string[] = [];
    for (const message of messages.toReversed()) {
      if (room.tokens <= 0 || turns.length >= MOST_TURNS) break;
      if (message.role !== 'user' && message.role !== 'assistant') continue;
      const pieces = readablePieces(message);
      const text = shorten(textIn(pieces), contextTokens / 2);
      room.tokens -= estimateTokens(text) + 1;
      if (message.role === 'assistant') replies.push(text);
      else {
        turns.push({ ...(await this.withFiles(caller, text, pieces, room)), reply: joined(replies) });
        replies = [];
      }
    }
    // A page often begins with the assistant's greeting.
    if (joined(replies)) turns.push({ message: '', reply: joined(replies) });
    return turns.reverse();
  }

  private async withFiles(
    caller: Caller,
    text: string,
    pieces: Piece[],
    room: { files: number },
  ): Promise<Omit<GivenTurn, 'reply'>> {
    const files = pieces.filter((piece) => !('text' in piece));
    const attachments = [];
    for (const file of files.slice(0, room.files)) {
      room.files -= 1;
      attachments.push(...((await this.contents.attach(caller, file).catch(ignoreRefusal)) ?? []));
    }
    return { message: attachments.length < files.length ? `${text}\n${UNREAD_FILE}` : text, attachments };
  }
}

function joined(newestFirst: string[]): string {
  return newestFirst.filter(Boolean).reverse().join('\n\n');
}
