/** An `Idempotency-Key`. A page that is served over plain HTTP has no `randomUUID`. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
