const UNUSUAL = /[\u0660-\uffff]/;
// A full-width comma between ordinary digits makes a list, and an en dash after a word makes a pause.
const SIGNS: [RegExp, string][] = [
  [/[\u2010-\u2012]|(?<=[A-Z\d])–(?=\d)/g, '-'],
  [/[％٪]/g, '%'],
  [/٬|(?<=[０-９])，(?=[０-９])/g, ','],
  [/٫|(?<=[０-９])．(?=[０-９])/g, '.'],
];

/** The text with other scripts' digits and signs as ASCII, each in its own place. */
export function withPlainCharacters(text: string): string {
  if (!UNUSUAL.test(text)) return text;
  const signed = SIGNS.reduce((plain, [pattern, sign]) => plain.replace(pattern, sign), text);
  // Unicode keeps each set of digits in order, ten in a row.
  return signed.replace(/(?=[\u0660-\uffff])\p{Nd}/gu, (digit) => {
    let below = 0;
    while (/\p{Nd}/u.test(String.fromCharCode(digit.charCodeAt(0) - below - 1))) below += 1;
    return String(below % 10);
  });
}
