import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { LoopbackServer, type Received } from '../support/loopback.server.js';

export const ANSWER = Array.from({ length: 50 }, (_, index) => `word${index} `);

export interface Task {
  steps: number;
  delayMs?: number;
  /** In place of the calculator. */
  tool?: string;
}

/** Asks for the calculator as often as the message says, and then answers. It keeps no requests, only their timing. */
export class InstantModel extends LoopbackServer {
  /** From the end of a reply to the same run's next request. */
  readonly gaps: number[] = [];
  waiting = 0;
  lastAskedAt = 0;
  private readonly repliedAt = new Map<string, number>();

  protected async handle({ body }: Received, response: ServerResponse): Promise<void> {
    const task = /\{"steps".*\}/.exec(body.messages[1].content)![0];
    this.lastAskedAt = performance.now();
    const previous = this.repliedAt.get(task);
    if (previous) this.gaps.push(performance.now() - previous);
    const { steps, delayMs, tool = 'calculator' }: Task = JSON.parse(task);
    const done = (body.messages.length - 2) / 2;
    this.waiting += 1;
    if (delayMs) await sleep(delayMs);
    this.waiting -= 1;

    const args = JSON.stringify({ thought: 'Add them.', expression: `17 + ${25 + done}`, grounding: 'user' });
    const calls = [{ name: tool }, ...args.match(/.{1,10}/g)!.map((piece) => ({ arguments: piece }))];
    const deltas =
      done < steps
        ? calls.map((piece) => ({ tool_calls: [{ index: 0, function: piece }] }))
        : ANSWER.map((content) => ({ content }));
    const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const delta of deltas) send({ choices: [{ index: 0, delta }] });
    send({ choices: [{ index: 0, delta: {}, finish_reason: done < steps ? 'tool_calls' : 'stop' }] });
    send({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 50 } });
    if (done < steps) this.repliedAt.set(task, performance.now());
    else this.repliedAt.delete(task);
    response.end('data: [DONE]\n\n');
  }
}
