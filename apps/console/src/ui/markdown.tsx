import './markdown.css';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Boundary } from './boundary.js';

const PLUGINS = [remarkGfm];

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

/** A model's text. HTML in it is shown as it was written, and so is Markdown nested too deeply to parse. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <Boundary fallback={<p className="plain">{text}</p>}>
        <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
          {text}
        </ReactMarkdown>
      </Boundary>
    </div>
  );
});
