import { type ReactNode, useId } from 'react';
import { useAction } from '../api/use-action.js';
import { Failure } from '../ui/states.js';
import { type Edit, valuesOf } from './edits.js';

interface Props {
  /** The model's own arguments. */
  asked: Record<string, unknown>;
  /** The names of those that the server fills in. */
  bound: string[];
  edit: Edit;
  /** Null drops the edit. */
  onChange: (edit: Edit | null) => void;
}

export function ArgumentsEditor({ asked, bound, edit, onChange }: Props): ReactNode {
  const id = useId();
  const { run, error } = useAction();
  const toJson = (): void =>
    run(() => Promise.resolve().then(() => onChange({ json: JSON.stringify(valuesOf(edit, asked), null, 2) })));
  return (
    <div className="arguments-editor card" role="group" aria-label="Edited arguments">
      {'json' in edit ? (
        <textarea
          className="input whole"
          aria-label="Arguments as JSON"
          spellCheck={false}
          autoFocus
          value={edit.json}
          onChange={({ target }) => onChange({ json: target.value })}
        />
      ) : (
        Object.entries(edit.texts).map(([name, text], index) => (
          <div key={name}>
            <label htmlFor={`${id}${index}`}>{name}</label>
            <textarea
              id={`${id}${index}`}
              className="input"
              rows={1}
              spellCheck={false}
              autoFocus={index === 0}
              value={text}
              onChange={({ target }) => onChange({ texts: { ...edit.texts, [name]: target.value } })}
            />
          </div>
        ))
      )}
      {'texts' in edit && <Failure error={error} />}
      <footer>
        <span className="faint">
          These are what will run.{bound.length > 0 && ` The server fills in ${bound.join(', ')}.`}
        </span>
        {'texts' in edit && (
          <button type="button" className="button quiet" onClick={toJson}>
            Edit as JSON
          </button>
        )}
        <button type="button" className="button quiet" onClick={() => onChange(null)}>
          Discard the edit
        </button>
      </footer>
    </div>
  );
}
