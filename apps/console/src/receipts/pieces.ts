export interface Piece {
  text: string;
  /** Whether it is one of the texts that were looked for. */
  isFound: boolean;
}

const GOES_ON_BEFORE = /(?:[\p{L}\p{N}]|\d[.,])$/u;
const GOES_ON_AFTER = /^(?:[\p{L}\p{N}]|[.,]\d)/u;

/** Where `value` stands alone, so that 15 is not found in 2015 or 15.5. If it never does, wherever it occurs. */
function placesOf(text: string, value: string): { start: number; end: number }[] {
  const places = [];
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
    places.push({ start, end: start + value.length });
  const alone = places.filter(
    ({ start, end }) =>
      !GOES_ON_BEFORE.test(text.slice(Math.max(0, start - 2), start)) && !GOES_ON_AFTER.test(text.slice(end, end + 2)),
  );
  return alone.length ? alone : places;
}

/** Cuts `text` at each of `wanted`. Of two that start together, the longer wins. */
export function piecesOf(text: string, wanted: string[]): Piece[] {
  const places = wanted.flatMap((value) => (value ? placesOf(text, value) : []));
  const pieces: Piece[] = [];
  let done = 0;
  for (const { start, end } of places.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start < done) continue;
    pieces.push({ text: text.slice(done, start), isFound: false }, { text: text.slice(start, end), isFound: true });
    done = end;
  }
  return [...pieces, { text: text.slice(done), isFound: false }];
}

const AROUND = 32;

/** The words around the first place where `find` is. */
export function excerptOf(text: string, find: string): string | undefined {
  const [place] = placesOf(text, find);
  if (!place) return undefined;
  const [before, after] = [text.slice(0, place.start), text.slice(place.end)];
  return [
    before.length > AROUND ? `…${before.slice(-AROUND).replace(/^\S*\s/, '')}` : before,
    find,
    after.length > AROUND ? `${after.slice(0, AROUND).replace(/\s\S*$/, '')}…` : after,
  ]
    .join('')
    .toWellFormed();
}
