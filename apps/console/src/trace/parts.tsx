import type { ReactNode } from 'react';

export function Part({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: string | null;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="part">
      <h4 className="caption">
        {title} <span>{aside}</span>
      </h4>
      {children}
    </div>
  );
}

/** Nothing, if there is no text. */
export function TextPart({ title, text }: { title: string; text?: string | null }): ReactNode {
  return (
    text && (
      <Part title={title}>
        <pre className="block">{text}</pre>
      </Part>
    )
  );
}

export function Facts({ facts }: { facts: Record<string, string | number> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt className="caption">{name}</dt>
          <dd>{value.toLocaleString()}</dd>
        </div>
      ))}
    </dl>
  );
}
