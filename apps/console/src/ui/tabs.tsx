import type { ReactNode } from 'react';
import { Link } from '../routing/link.js';
import { useRoute } from '../routing/route.js';

interface Props {
  label: string;
  /** The parameter of the address that they set. */
  name: string;
  /** Each value with its label. */
  choices: Record<string, string>;
  chosen: string;
}

/** A choice between a few views of a page, which is kept in its address. */
export function Tabs({ label, name, choices, chosen }: Props): ReactNode {
  const route = useRoute();
  return (
    <div className="tabs" role="group" aria-label={label}>
      {Object.entries(choices).map(([value, text]) => (
        <Link key={value} to={{ ...route, query: { ...route.query, [name]: value } }} aria-current={value === chosen}>
          {text}
        </Link>
      ))}
    </div>
  );
}

/** The value from an address, if it is one of the choices. */
export function choiceOf<Value extends string>(choices: Record<Value, unknown>, value?: string): Value | undefined {
  return value !== undefined && Object.hasOwn(choices, value) ? (value as Value) : undefined;
}
