import type { ReactNode } from 'react';
import { useWorkspace } from '../shell/workspace.js';
import { Field } from '../ui/form.js';

interface Props {
  workflow: string;
  value: string;
  onChange: (value: string) => void;
}

/** A workflow's input, as JSON. */
export function InputField({ workflow, value, onChange }: Props): ReactNode {
  const schema = useWorkspace().workflows.find(({ name }) => name === workflow)?.input_schema;
  const fields = Object.keys((schema as { properties?: object } | undefined)?.properties ?? {});
  return (
    <Field label="Input, as JSON" hint={fields.length ? `Its fields: ${fields.join(', ')}.` : undefined}>
      <textarea
        className="input"
        rows={4}
        required
        spellCheck={false}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </Field>
  );
}

export function parseInput(json: string): object {
  try {
    return JSON.parse(json) as object;
  } catch (error) {
    throw new Error(`The input is not JSON: ${(error as Error).message}`, { cause: error });
  }
}
