import { promisify } from 'node:util';
import express, { type Request, type Response } from 'express';
import type { Authenticator } from '#auth';
import { Turns } from '#fairness';

const ROUTES = /^\/(agents\/[^/]+\/(chat|ag-ui)|v1\/chat\/completions(\/stream)?)\/?$/i;
/** No more than an ordinary body can have. It is the number of values, and not their length, that makes parsing slow. */
const MOST_SEPARATORS = 1024 * 1024;
const SEPARATORS = [',', '[', '{'].map((character) => character.charCodeAt(0));

/** The bodies of the routes that take a whole history, old photos and all. Only a known caller may send a large one. */
export class HistoryBodies {
  private readonly turns = new Turns({ inAll: Infinity, forOneUser: 2 });
  private readonly readJson: (request: Request, response: Response) => Promise<void>;

  constructor(
    private readonly authenticator: Authenticator,
    readonly maxBytes: number,
  ) {
    const parser = express.json({ type: () => true, limit: maxBytes, verify: (_, __, body) => refuseIfDense(body) });
    this.readJson = promisify(parser);
  }

  covers({ path }: Request): boolean {
    return ROUTES.test(path);
  }

  async read(request: Request, response: Response): Promise<void> {
    const { userId } = await this.authenticator.identify(request, response, false);
    await this.turns.take(userId, () => this.readJson(request, response));
  }
}

function refuseIfDense(body: Buffer): void {
  let count = 0;
  for (const separator of SEPARATORS) {
    for (let at = body.indexOf(separator); at >= 0; at = body.indexOf(separator, at + 1)) {
      count += 1;
      if (count > MOST_SEPARATORS)
        throw new Error(`A body may have at most ${MOST_SEPARATORS} commas and opening brackets.`);
    }
  }
}
