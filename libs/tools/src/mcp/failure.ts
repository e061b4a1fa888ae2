/** A request that gave no result: the server `answered` with an error, it was `refused` unread, or it was `lost`. */
export class McpFailure extends Error {
  constructor(
    readonly kind: 'answered' | 'refused' | 'lost',
    reason: string,
    readonly status?: number,
  ) {
    super(reason);
  }
}
