import type { ComponentProps, ReactNode } from 'react';

type Props = Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit: () => void };

/** A form that the browser validates and never sends. */
export function Form({ onSubmit, ...props }: Props): ReactNode {
  return (
    <form
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

type InputProps = Omit<ComponentProps<'input'>, 'onChange'> & { onChange: (value: string) => void };

export function Input({ onChange, ...props }: InputProps): ReactNode {
  return <input className="input" {...props} onChange={({ target }) => onChange(target.value)} />;
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
      {hint && <small className="faint">{hint}</small>}
    </label>
  );
}

type SelectProps = Omit<ComponentProps<'select'>, 'onChange'> & {
  /** Each value with its label, in order. */
  options: (readonly [string, string])[];
  onChange: (value: string) => void;
};

export function Select({ options, onChange, ...props }: SelectProps): ReactNode {
  return (
    <select className="input" {...props} onChange={({ target }) => onChange(target.value)}>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
