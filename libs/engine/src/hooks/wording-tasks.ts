// Tasks whose result is a piece of wording. That may well be a question, and is then the answer all the same.

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'iu');

const TRANSLATING = anyOf(
  /translat|tradu[ciz]|übersetz|verta[al]l?|översätt|oversett|oversæt|tłumacz|přelož|çevir|terjemah/u,
  /перев[ео]д|перекла|ترجم|תרגם|अनुवाद|翻译|翻譯|翻訳|訳して|번역|แปล/u,
);
const REWORDING = anyOf(
  /\b(re-?(phras|word|writ)|paraphras|proofread|reformul|umformul|korrigier|corrig|reescrib)/u,
  /\b(fix|correct|check|improve) (the |my |this )?(grammar|spelling|punctuation|wording|sentence)/u,
  /改写|润色|言い換え|перефраз/u,
);

const languageNames = new Intl.DisplayNames('en', { type: 'language' });
const LANGUAGES = 'ar bn cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv sw ta th tr uk ur vi zh'
  .split(' ')
  .map((code) => languageNames.of(code));

const ASKS_FOR_WORDING = anyOf(
  TRANSLATING,
  REWORDING,
  new RegExp(`\\b(in|into|to) (${LANGUAGES.join('|')})\\b|\\b(${LANGUAGES.join('|')})( for\\b|:)`, 'u'),
  /\bhow (do|would|can|should|to)( you| I| one)? (say|ask)\b|comment (dit|dire)|wie sagt man|c[oó]mo se di[cz]|come si dice/u,
  /怎么说|怎麼說|何と言|как сказать/u,
  /\b(write|give|suggest|make|generate|draft|create|turn|phrase|come up with|think of|tell me)\b.{0,60}\b(question|riddle|title|headline|subject line|slogan|icebreaker)/u,
  /\b(repeat|echo|transcribe|shorten|simplify|punctuate)\b.{0,200}\?|\bmore (polite|formal|casual)/u,
);
const SETS_UP_WORDING = anyOf(TRANSLATING, REWORDING);

/** An instruction stands at one end of a message, so only this much of each is read. */
const END_LENGTH = 1000;

export function asksForWording(message: string): boolean {
  return [message.slice(0, END_LENGTH), message.slice(-END_LENGTH)].some((end) => ASKS_FOR_WORDING.test(end));
}

/** Whether a system prompt makes wording the task for every message. */
export function setsUpWording(systemPrompt: string): boolean {
  return SETS_UP_WORDING.test(systemPrompt.slice(0, END_LENGTH));
}
