/** A body from the wire. Tests assert its shape, so a declared one would only repeat the product's. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;
