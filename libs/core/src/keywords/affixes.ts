/** Words of this many letters meet by their start. Shorter ones need the rules for short words. */
const START_LENGTH = 5;
/** A Hangul character is a whole syllable. */
const HANGUL_START_LENGTH = 2;

const HANGUL = /^\p{sc=Hangul}/u;
const LATIN = /^\p{sc=Latin}/u;
/** In other scripts, such as those of India, two characters are often two syllables. */
const ALPHABET = /^[\p{LC}\p{sc=Arabic}\p{sc=Hebrew}]/u;
const FINAL_MARKS = /\p{M}{1,3}$/u;

const KOREAN_PARTICLES =
  /^(?:[은는이가을를에의와과도만로랑들께나야인뿐]|에서|에게|한테|으로|부터|까지|보다|처럼|하고|마다|조차|마저|밖에|라고|라는|였다|었다|이다|입니다|이에요|예요){1,3}$/u;

/** Articles, conjunctions and prepositions that are written as part of the next word. */
const CLITICS = [
  /^[وف]/u,
  /^[وف]?[بكل]/u,
  /^[وف]?(?:[بك]?ال|لل)/u,
  /^[ובכלמשה]/u,
  /^[וש][בכלמשה]|^מה|^כש/u,
  /^[וש]מה|^[ו]?כשה/u,
  /^[በከለየ]/u,
];
const MIN_LENGTH_AFTER_CLITIC = 2;

/** Plural, possessive and case endings, without accents. */
const ENDINGS = [
  // Turkish and its relatives
  /^(?:l[ae]r)?(?:[iu][mn](?:[iu]z)?|s[iu]n?)?(?:[dt][ae](?:n|ki|y[iu]m)?|n?[iu]n|y[aeiu]|y?l[ae]|[aeiu])?$/,
  /^(?:[лдт][ае]р)?(?:[дт][ае]н?|[гғкқ][ае]|[ндт][ыі]ң)?$/u,
  // Finnish and Estonian
  /^i?(?:ss?a|sta?|lla|lta?|ll?e|ksi?|sse|ga|h[aeiou]n)(?:ni|si|mme)?$/,
  // Hungarian
  /^(?:[aeo]?[kmd])?(?:b[ae]n?|[brt]ol|r[ae]|n[ae][kl]|h[eo]z|v[ae]l|[aeo][nt]|ig)$/,
  /^[aeo]m$/,
  // Basque
  /^(?:a?ren|a?rekin|tik|ko|an|ak)$/,
];

/** What the forms of a word are likely to share: its start, with or without the particles around it. */
export function rootsOf(word: string): string[] {
  if (HANGUL.test(word)) {
    const isOneSyllable = word.length === 1 || KOREAN_PARTICLES.test(word.slice(1));
    const start = word.length > 1 ? [word.slice(0, HANGUL_START_LENGTH)] : [];
    return isOneSyllable ? [word.charAt(0), ...start] : start;
  }
  return formsOf(word).flatMap((form) => (lettersOf(form).length >= START_LENGTH ? [startOf(form, START_LENGTH)] : []));
}

/** The word itself, if it is too short to have a root. A final vowel sign is dropped, since an ending replaces it. */
export function shortFormsOf(word: string): string[] {
  if (HANGUL.test(word)) return [];
  return formsOf(word)
    .map((form) => form.replace(FINAL_MARKS, ''))
    .filter((form) => lettersOf(form).length > 1 && lettersOf(form).length < START_LENGTH);
}

/** The short words that this one may be made of, with an ending: "oulu" for "oulussa", and "ev" for "evde". */
export function shortStemsOf(word: string): string[] {
  if (HANGUL.test(word)) return [];
  return formsOf(word).flatMap((form) =>
    [2, 3, 4].map((length) => startOf(form, length)).filter((stem) => isStem(stem, form.slice(stem.length))),
  );
}

/** The short word that a compound may end in: "lock" for "padlock". */
export function compoundEndsOf(word: string): string[] {
  return LATIN.test(word) && word.length >= 6 && !word.endsWith('ing') ? [word.slice(-4)] : [];
}

// Too many words start with the same two or three letters, so there the rest must be a known ending.
function isStem(stem: string, ending: string): boolean {
  if (!ending) return false;
  return lettersOf(stem).length >= lengthThatTakesAnyEnding(stem) || ENDINGS.some((known) => known.test(ending));
}

function lengthThatTakesAnyEnding(stem: string): number {
  if (LATIN.test(stem)) return 4;
  return ALPHABET.test(stem) ? 3 : 2;
}

/** A first letter may be a clitic or the word's own, so both readings are kept. */
function formsOf(word: string): string[] {
  const stripped = CLITICS.map((clitic) => word.replace(clitic, ''));
  return [...new Set([word, ...stripped.filter((form) => form.length >= MIN_LENGTH_AFTER_CLITIC)])];
}

const lettersOf = (word: string): string[] => Array.from(word);
const startOf = (word: string, length: number): string => lettersOf(word).slice(0, length).join('');
