export { cleanJson, cleanText } from './clean.js';
export { estimateTokens, shorten } from './size.js';
