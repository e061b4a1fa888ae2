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

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}
