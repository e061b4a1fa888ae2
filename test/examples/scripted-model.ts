import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type OpenAI from 'openai';

/** The assistant's text, its whole message, or a raw HTTP response. */
export type Reply = string | { content?: string | null; tool_calls?: object[] } | { status: number; body: object };

export type ChatRequest = OpenAI.ChatCompletionCreateParams & { authorization?: string };

/** A Chat Completions server on loopback that gives its replies in order. */
export async function startScriptedModel(replies: Reply[]) {
  const requests: ChatRequest[] = [];
  const server = createServer(async (request, response) => {
    const send = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url !== '/v1/chat/completions') return send(404, { error: { message: 'No such route' } });

    const reply = replies[requests.length];
    requests.push({ ...((await json(request)) as ChatRequest), authorization: request.headers.authorization });
    if (reply === undefined) return send(500, { error: { message: 'No reply is left' } });
    const message = typeof reply === 'string' ? { content: reply } : reply;
    if ('status' in message) return send(message.status, message.body);
    const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
    return send(200, { choices: [{ index: 0, finish_reason, message: { role: 'assistant', ...message } }] });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}

export function toolCall(id: string, name: string, args: object | string) {
  return {
    id,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  };
}

export function textAction(name: string, input: string) {
  return `Thought: I need ${name}.\nAction: ${name}\nAction Input: ${input}`;
}
