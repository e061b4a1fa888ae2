const GROUP = /\d+/g;
/** Groups of digits with spaces or hyphens between them, which do not go on from a decimal point. */
const GROUPS = /(?<!\d|\d\.(?=\d{13}))\d+(?:[\p{Zs}\p{Pd}]{1,3}\d+)*/gu;
/** Visa, Mastercard, American Express, Diners, JCB, Discover, UnionPay, Maestro, Mir and RuPay. */
const PREFIX = /^(?:2[2-6]|27[0-2]|3[04-9]|4|5[0-8]|6|8[12])/;
/** The most usual first. */
const LENGTHS = [16, 15, 14, 19, 18, 17, 13];
const [SHORTEST, LONGEST] = [13, 19];
const SHORTEST_FIRST_GROUP = 4;

interface Card {
  digits: string;
  end: number;
}

export function withoutCardNumbers(text: string): string {
  return text.replace(GROUPS, (run) => (run.length < SHORTEST ? run : hideIn(run)));
}

/** A card often has its expiry date or its code after it, and another number before. */
function hideIn(run: string): string {
  const whole = run.replace(/\D/g, '');
  if (isCardNumber(whole)) return standInFor(whole);
  const groups = [...run.matchAll(GROUP)];
  const cards: (Card & { start: number })[] = [];
  for (const [first, { 0: digits, index: start }] of groups.entries()) {
    const card = digits.length >= SHORTEST_FIRST_GROUP && cardAtStartOf(groups.slice(first, first + LONGEST));
    if (!card) continue;
    const before = cards.at(-1);
    // Of two that overlap, either may be the real one.
    if (!before || before.end < start) cards.push({ ...card, start });
    else if (card.end > before.end) Object.assign(before, card);
  }
  const pieces = cards.map(
    ({ digits, start }, place) => run.slice(cards[place - 1]?.end ?? 0, start) + standInFor(digits),
  );
  return pieces.join('') + run.slice(cards.at(-1)?.end ?? 0);
}

function cardAtStartOf(groups: RegExpExecArray[]): Card | undefined {
  const byLength = new Map<number, Card>();
  let digits = '';
  for (const { 0: group, index } of groups) {
    digits += group;
    if (digits.length > LONGEST) break;
    byLength.set(digits.length, { digits, end: index + group.length });
  }
  return LENGTHS.map((length) => byLength.get(length)).find((found) => found && isCardNumber(found.digits));
}

function isCardNumber(digits: string): boolean {
  return LENGTHS.includes(digits.length) && PREFIX.test(digits) && passesLuhn(digits);
}

function passesLuhn(digits: string): boolean {
  const values = [...digits].reverse().map((digit, place) => Number(digit) * (place % 2 ? 2 : 1));
  return values.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function standInFor(digits: string): string {
  return `[card ending ${digits.slice(-4)}]`;
}
