/** A body from the wire. Tests assert its shape, so a declared one would only repeat the product's. */

export type Json = any;
