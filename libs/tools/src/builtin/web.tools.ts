import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Config } from '#config';
import { parseJson } from '#core';
import { Outbound } from '#outbound';
import { fetchText } from '../fetch-text.js';
import { Tool } from '../tool.decorator.js';
import type { ToolContext } from '../tool.types.js';
import { MAX_RESULTS, SEARCH_SERVICES } from './search-services.js';

const MAX_REPLY_BYTES = 8 * 1024 * 1024;

@Injectable()
export class WebTools {
  constructor(
    private readonly config: Config,
    private readonly outbound: Outbound,
  ) {}

  @Tool({
    name: 'web_search',
    description: 'Search the web for current facts.',
    parameters: z.object({ query: z.string().trim().min(1).max(2000) }),
    idempotent: true,
  })
  async search({ query }: { query: string }, { signal }: Pick<ToolContext, 'signal'>): Promise<string> {
    const { SEARCH_PROVIDER, SEARCH_API_KEY, SEARCH_BASE_URL } = this.config.env;
    const service = SEARCH_SERVICES[SEARCH_PROVIDER];
    const { path, ...init } = service.request(service.shorten?.(query) ?? query, SEARCH_API_KEY);
    const baseUrl = (SEARCH_BASE_URL ?? service.baseUrl ?? '').replace(/\/+$/, '');
    const { status, isOk, text } = await fetchText(this.outbound, baseUrl + path, { ...init, signal }, MAX_REPLY_BYTES);
    if (!isOk)
      throw new Error([`the search service answered ${status}`, service.hints[status]].filter(Boolean).join(': '));

    const reply = parseJson(text);
    if (reply === undefined) throw new Error("the search service's reply is not JSON");
    const { data, error } = service.reply.safeParse(reply);
    if (!data) throw new Error(`the search service gave no list of results (${error.issues[0]?.message})`);
    const shown = data.slice(0, MAX_RESULTS).map(({ title, url, content }) => [title, url, content].join('\n'));
    return shown.join('\n\n') || 'The search found no results.';
  }
}
