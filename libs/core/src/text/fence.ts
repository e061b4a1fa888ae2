/** A model's reply without the Markdown fence that it may have put around its JSON out of habit. */
export function withoutFence(reply: string): string {
  return reply.trim().replace(/^```(?:json)?([^]*)```$/i, '$1');
}
