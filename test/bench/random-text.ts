const VOCABULARY = 20_000;

let seed = 1;
export const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

export const randomVector = (dimensions: number): number[] =>
  Array.from({ length: dimensions }, () => Math.fround(random() - 0.5));

/** Words fall off in frequency as they do in a language, so some of a query's are in many texts. */
const randomWord = (vocabulary: number): string =>
  (Math.floor(vocabulary ** random()) * 7919)
    .toString(26)
    .replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));

/** A smaller vocabulary is the commonest words of a larger one. */
export const randomText = (words: number, vocabulary = VOCABULARY): string =>
  Array.from({ length: words }, () => randomWord(vocabulary)).join(' ');
