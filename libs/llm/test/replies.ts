import type { ServerResponse } from 'node:http';

/** Writes one scripted response. */
export type Respond = (response: ServerResponse) => unknown;

export function json(status: number, body: unknown, headers: Record<string, string> = {}): Respond {
  return (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function refuse(status: number, error: object = { message: 'No.' }, headers?: Record<string, string>): Respond {
  return json(status, { error }, headers);
}

/** Starts a stream and leaves it open. A string is sent as it is. */
export function begin(...frames: unknown[]): Respond {
  return (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const frame of frames)
      response.write(typeof frame === 'string' ? frame : `data: ${JSON.stringify(frame)}\n\n`);
  };
}

export function stream(...frames: unknown[]): Respond {
  return (response) => {
    begin(...frames)(response);
    response.end();
  };
}

export const DONE = 'data: [DONE]\n\n';

export function chunk(delta: object, reason: string | null = null): object {
  return { choices: [{ index: 0, delta, finish_reason: reason }] };
}

export function callChunk(name: string | undefined, text: unknown, fields: object = {}): object {
  return chunk({ tool_calls: [{ ...fields, function: { name, arguments: text } }] });
}

/** A chat stream of these chunks that then finishes properly. */
export function finished(...frames: unknown[]): Respond {
  return stream(...frames, chunk({}, 'stop'), DONE);
}

export function answer(content = 'Done.'): Respond {
  return finished(chunk({ content }));
}
