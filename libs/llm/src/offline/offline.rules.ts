export interface Route {
  tool: string;
  thought: string;
  input: Record<string, string | number>;
}

// Longer messages are no simple question, and the patterns below stay quick.
const MAX_QUESTION_CHARACTERS = 500;

const REMEMBER = /^(?:please,? )?remember\b(?: that\b)?[:,]?\s*(\S.*)$/is;
const RECALL =
  /\b(?:what do you (?:remember|know)|do you remember)\b(?: about\b)?(.*)|\b(?:what|who|where|when)(?: is| are|['’]s) (my .+)/i;
const TIME =
  /\b(?:what (?:time|day|date) is it|(?:what(?: is|['’]s)|tell me) (?:the|today['’]s) (?:current )?(?:time|date|day)(?= (?:in|now|today|and)\b| ?[?.!]|$)|current (?:time|date)|^(?:the )?time(?= in\b|\??$))/i;
const ZONE = /\b(?:[a-z]+(?:\/[\w+-]+){1,2}|UTC|GMT)\b/i;
const SUM =
  /(?:^|what is|what['’]s|how much is|calculate|compute|evaluate|work out):? ?([-+*/^()\d. ]+)(?:$|[?!=;]|, |(?<=\. )|please)/;

const OPERATORS: [RegExp, string][] = [
  [/\bplus\b/g, '+'],
  [/\bminus\b|−/g, '-'],
  [/\b(?:times|multiplied by)\b|×|(?<=[\d)] ?)x(?= ?[\d(])/g, '*'],
  [/\bdivided by\b|÷/g, '/'],
  [/\bto the power of\b|\*\*/g, '^'],
];

/** The tool call that answers a message, if a rule knows one. */
export function route(message: string): Route | undefined {
  const text = message.trim();
  const fact = REMEMBER.exec(text)?.[1];
  if (fact && !text.endsWith('?')) return { tool: 'remember_fact', thought: 'I should store this.', input: { fact } };
  if (text.length > MAX_QUESTION_CHARACTERS) return undefined;
  const question = text.replace(/\s+/g, ' ');
  return routeRecall(question) ?? routeSum(question) ?? routeTime(question);
}

function routeRecall(question: string): Route | undefined {
  const match = RECALL.exec(question) ?? REMEMBER.exec(question);
  if (!match) return undefined;
  const query = (match[1] ?? match[2] ?? '').replace(/[?.! ]+$/, '').trim() || question;
  return { tool: 'search_memory', thought: 'I should look in memory.', input: { query } };
}

function routeSum(question: string): Route | undefined {
  const symbols = OPERATORS.reduce((text, [word, symbol]) => text.replace(word, symbol), question.toLowerCase())
    .replace(/(?<=\d),(?=\d{3}\b)/g, '')
    .replace(/(\d*\.?\d+) ?(?:%|percent) of\b/g, (_, share: string) => `${Number(`${share}e-2`)} *`);
  const expression = SUM.exec(symbols)?.[1]
    ?.replace(/[. ]+$/, '')
    .trim();
  if (!expression || !/[\d)] ?[-+*/^] ?[-(\d.]/.test(expression)) return undefined;
  return { tool: 'calculator', thought: 'This is arithmetic.', input: { expression } };
}

function routeTime(question: string): Route | undefined {
  if (!TIME.test(question)) return undefined;
  // A place that is no zone goes to the tool too, whose error says so. The time somewhere else would mislead.
  const timezone =
    ZONE.exec(question.replace(/date\/time/i, ''))?.[0] ?? /\bin ([^?.!,]+)/i.exec(question)?.[1]?.trim();
  return { tool: 'get_current_datetime', thought: 'I need the clock.', input: timezone ? { timezone } : {} };
}
