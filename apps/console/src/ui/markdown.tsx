import './markdown.css';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Boundary } from './boundary.js';

const PLUGINS = [remarkGfm];
const MARK = /[*~]+|\b_|_\b|[\]>]/g;
const MOST_MARKS = 1000;

function OutsideLink({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: OutsideLink,
  // Fetching an image would send its address, and whatever the model was tricked into putting there, to its host.
  img: ({ src, alt }) => <OutsideLink href={src}>[Image{alt && `: ${alt}`}]</OutsideLink>,
};

/** Pairing marks takes quadratic time, and some thousands in one paragraph would freeze the tab. */
function isTooDense(text: string): boolean {
  return text.split(/\n[ \t]*\n/).some((block) => (block.match(MARK)?.length ?? 0) > MOST_MARKS);
}

/** A model's text. HTML in it is shown as it was written, and so is Markdown that is too dense or deep to parse. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <p className="plain">{text}</p>;
  return (
    <div className="markdown">
      {isTooDense(text) ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
            {text}
          </ReactMarkdown>
        </Boundary>
      )}
    </div>
  );
});
