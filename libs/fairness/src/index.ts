export { allAtOnce, type SlicedWork, Slices } from './slices.js';
export { Turns } from './turns.js';
