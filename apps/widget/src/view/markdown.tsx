import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { hideBackslashes, isInWord, isTooDense, withBackslashes } from '../../../console/src/ui/markdown-rules.js';
import { useWidget } from './context.js';
import { Link } from './controls.js';

/** A noncharacter, which no text is meant to hold. The space keeps it out of a link or a word before it. */
const CITATION = / ?\uFDD1(\d+)\uFDD1/;
const ENTITIES: Record<string, string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  '#39': "'",
  nbsp: '\u00a0',
};
const ENTITY = new RegExp(`&(${Object.keys(ENTITIES).join('|')});`, 'g');

const decoded = (text: string): string => text.replace(ENTITY, (_, name: string) => ENTITIES[name]!);
export const citationMark = ({ number }: { number: number }): string => ` \uFDD1${number}\uFDD1`;

interface Props {
  text: string;
  onCitation?: (number: number) => void;
}

/** A model's text. It becomes elements and never markup, so HTML in it is shown as it was written. */
export function Markdown({ text, onCitation }: Props): VNode {
  const { settings } = useWidget();
  const tokens = useMemo(() => tokensOf(text), [text]);

  function plain(words: string): ComponentChildren {
    return withBackslashes(words)
      .split(CITATION)
      .map((piece, index) =>
        index % 2 ? (
          <button
            class="number"
            aria-label={`${settings.text('source')} ${piece}`}
            onClick={() => onCitation?.(+piece)}
          >
            {piece}
          </button>
        ) : (
          piece
        ),
      );
  }

  function all(children: Token[] = []): ComponentChildren {
    return children.map((token, index) =>
      isMeantAsWritten(token, children[index - 1], children[index + 1]) ? plain(token.raw) : one(token as MarkedToken),
    );
  }

  function row(cells: Tokens.TableCell[]): VNode {
    return <tr>{cells.map((cell) => h(cell.header ? 'th' : 'td', { class: cell.align ?? '' }, all(cell.tokens)))}</tr>;
  }

  function one(token: MarkedToken): ComponentChildren {
    switch (token.type) {
      case 'paragraph':
      case 'heading':
        return h('p', { class: token.type, dir: 'auto' }, all(token.tokens));
      case 'strong':
      case 'em':
      case 'del':
      case 'blockquote':
        return h(token.type, null, all(token.tokens));
      case 'br':
      case 'hr':
        return h(token.type, null);
      case 'list': {
        // Each item keeps the number that it was written with.
        const items = token.items.map(({ raw, tokens }) => <li value={parseInt(raw) || undefined}>{all(tokens)}</li>);
        return h(token.ordered ? 'ol' : 'ul', { dir: 'auto' }, items);
      }
      case 'table':
        return (
          <div class="wide" tabIndex={0} dir="auto">
            <table>
              <thead>{row(token.header)}</thead>
              <tbody>{token.rows.map(row)}</tbody>
            </table>
          </div>
        );
      case 'code':
        return (
          <pre class="wide" tabIndex={0} dir="ltr">
            {plain(token.text)}
          </pre>
        );
      case 'codespan':
        return <code dir="auto">{plain(token.text)}</code>;
      case 'link':
        return <Link href={decoded(token.href)}>{all(token.tokens)}</Link>;
      // Fetching it would send its address, and whatever the model was tricked into putting there, to its host.
      case 'image':
        return <Link href={token.href}>{withBackslashes(token.text) || settings.text('image')}</Link>;
      case 'text':
        return token.tokens ? all(token.tokens) : plain(decoded(token.raw));
      case 'escape':
        return token.raw.slice(1);
      case 'space':
      case 'def':
        return null;
      default:
        return plain(token.raw);
    }
  }

  return <div class="markdown">{tokens ? all(tokens) : <p class="plain">{plain(text)}</p>}</div>;
}

function tokensOf(text: string): Token[] | undefined {
  if (isTooDense(text)) return undefined;
  try {
    return Lexer.lex(hideBackslashes(text), { gfm: true, breaks: true });
  } catch {
    // It is nested too deeply.
    return undefined;
  }
}

/** As in `12*3*4`, and in `~5 to ~9`, which this parser would strike out. */
function isMeantAsWritten({ type, raw }: Token, before?: Token, after?: Token): boolean {
  if (type === 'del' && !raw.startsWith('~~')) return true;
  return ['em', 'strong', 'del'].includes(type) && isInWord(raw, before?.raw.at(-1), after?.raw[0]);
}
