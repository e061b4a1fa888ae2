import './markdown.css';
import { createContext, memo, type ReactNode, use } from 'react';
import ReactMarkdown, { type Components, type Options } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { keepAsWritten, type Mark, placeMarks } from './as-written.js';
import { Boundary } from './boundary.js';
import { hideBackslashes, isTooDense } from './markdown-rules.js';

/** A place in the text, and what stands there instead. */
export interface Annotation extends Mark {
  /** A link can't hold another. */
  render: (isInLink: boolean) => ReactNode;
}

const NO_ANNOTATIONS: Annotation[] = [];
const Annotations = createContext(NO_ANNOTATIONS);
const IsInLink = createContext(false);

/** A link to an address that somebody else chose, or only its text if the address could run something. */
export function OutsideLink({ href, children }: { href?: string | null; children?: ReactNode }): ReactNode {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      <IsInLink value>{children}</IsInLink>
    </a>
  );
}

function Annotated({ value }: { value?: unknown }): ReactNode {
  return use(Annotations)[Number(value)]?.render(use(IsInLink));
}

const COMPONENTS: Components = {
  a: OutsideLink,
  data: Annotated,
  // Fetching an image would send its address, and whatever the model was tricked into putting there, to its host.
  img: ({ src, alt }) => <OutsideLink href={src}>[Image{alt && `: ${alt}`}]</OutsideLink>,
};

interface Props {
  text: string;
  annotations?: Annotation[];
}

/** A model's text. HTML in it is shown as it was written, and so is Markdown that is too dense or deep to parse. */
export const Markdown = memo(function Markdown({ text, annotations = NO_ANNOTATIONS }: Props): ReactNode {
  const plain = <p className="plain">{text}</p>;
  const plugins: Options['remarkPlugins'] = [
    [remarkGfm, { singleTilde: false }],
    () => keepAsWritten(text),
    () => placeMarks(annotations),
  ];
  return (
    <div className="markdown">
      {isTooDense(text) ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          <Annotations value={annotations}>
            <ReactMarkdown remarkPlugins={plugins} components={COMPONENTS}>
              {hideBackslashes(text)}
            </ReactMarkdown>
          </Annotations>
        </Boundary>
      )}
    </div>
  );
});
