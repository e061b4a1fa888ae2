import { lowerCase, normalize } from './words.js';

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** The words that PostgreSQL's English dictionary drops. */
const STOP_WORDS = setOf(`a about above after again against all am an and any are as at be because been before being
  below between both but by can did do does doing don down during each few for from further had has have having he her
  here hers herself him himself his how i if in into is it its itself just me more most my myself no nor not now of off
  on once only or other our ours ourselves out over own s same she should so some such t than that the their theirs them
  themselves then there these they this those through to too under until up very was we were what when where which while
  who whom why will with you your yours yourself yourselves`);

/** These can be a name even at the start of a sentence, where a capital shows nothing. */
const FIRST_NAMES = setOf('can don will');
/** What follows "Will", "Can" or "Don" when it is a verb. */
const AFTER_VERB = /^(?:['’]t| (?:I|you|he|she|it|we|they|the|this|that|there|my|your|our|an?|be|do|not))\b/;
const SENTENCE_END = /[.!?:\n]/;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

/** Words that become English stop words only by losing their accents, such as Turkish "iş" and French "thé". */
export function lookalikesOfStopWords(text: string): string[] {
  const words = text.normalize('NFKC').match(WORD) ?? [];
  return words
    .filter((word) => !isStopWord(word.toLowerCase()))
    .map((word) => lowerCase(normalize(word)))
    .filter(isStopWord);
}

/** The stop words that a text writes as names or acronyms ("IT", "ask Will", "The Who"), in lower case. */
export function namesAmongStopWords(text: string): string[] {
  const names: string[] = [];
  let previousEnd = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const startsSentence = previousEnd === 0 || SENTENCE_END.test(text.slice(previousEnd, index));
    previousEnd = index + word.length;
    const following = text.slice(previousEnd, previousEnd + 8);
    if (isStopWord(word.toLowerCase()) && isName(word, startsSentence, following)) names.push(word.toLowerCase());
  }
  return names;
}

function isName(word: string, startsSentence: boolean, following: string): boolean {
  if (word === word.toLowerCase() || word === 'I') return false;
  const isAcronym = word.length > 1 && word === word.toUpperCase();
  if (isAcronym || !startsSentence) return true;
  return FIRST_NAMES.has(word.toLowerCase()) && !AFTER_VERB.test(following);
}
