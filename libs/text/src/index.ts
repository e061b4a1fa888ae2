export { cleanJson, cleanText } from './clean.js';
export { decodeText } from './decode.js';
export { withoutFence } from './fence.js';
export { INVISIBLE } from './invisible.js';
export { isObject } from './is-object.js';
export { findRoundedNumber } from './rounded-number.js';
export { BYTES_PER_TOKEN, estimateTokens, shorten } from './size.js';
