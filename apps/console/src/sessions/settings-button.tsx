import { type ComponentProps, type ReactNode, useState } from 'react';
import type { Settings } from '../api/types.js';
import { useWorkspace } from '../shell/workspace.js';
import { Dialog } from '../ui/dialog.js';
import { Field } from '../ui/form.js';
import { Icon } from '../ui/icon.js';

const GROUNDING: Record<Settings['grounding'], string> = {
  off: 'No call is refused for the source of its values.',
  declared: 'A call is refused if the model says that it assumed a value.',
  verified: 'A call is also refused if an identifier or a figure in it has no source.',
};

/** The server refuses these to a session without memory. */
const MEMORY_TOOLS = ['remember_fact', 'search_memory'];

function usableTools({ tools_enabled, memory }: Settings): string[] {
  return tools_enabled.filter((name) => memory || !MEMORY_TOOLS.includes(name));
}

interface Props {
  settings: Settings;
  /** `before` is what the form began with. */
  onSave: (after: Settings, before: Settings) => Promise<void>;
}

export function SettingsButton({ settings, onSave }: Props): ReactNode {
  const { tools, models } = useWorkspace();
  const [draft, setDraft] = useState<Settings>();
  const [before, setBefore] = useState(settings);
  // A tool or a model that the server no longer has is dropped, since the form has no control for it.
  const open = (): void => {
    setBefore(settings);
    // While memory is off its tools stay in the draft, for when it is turned on.
    const wanted = [...settings.tools_enabled, ...(settings.memory ? [] : MEMORY_TOOLS)];
    setDraft({
      system_prompt: settings.system_prompt,
      tools_enabled: wanted.filter((enabled) => tools.some(({ name }) => name === enabled)),
      model: models.find(({ name }) => name === settings.model)?.name ?? null,
      grounding: settings.grounding,
      memory: settings.memory,
    });
  };
  return (
    <>
      <button type="button" className="button quiet" onClick={open}>
        <Icon name="settings" /> <span className="wide-only">Settings</span>
      </button>
      {draft && (
        <Dialog
          title="Session settings"
          verb="Save"
          onConfirm={() => onSave({ ...draft, tools_enabled: usableTools(draft) }, before)}
          onClose={() => setDraft(undefined)}
        >
          <SettingsFields draft={draft} change={(changes) => setDraft({ ...draft, ...changes })} />
        </Dialog>
      )}
    </>
  );
}

function SettingsFields({
  draft,
  change,
}: {
  draft: Settings;
  change: (changes: Partial<Settings>) => void;
}): ReactNode {
  const { tools, models } = useWorkspace();
  const enabled = draft.tools_enabled;
  const toggle = (name: string): void =>
    change({ tools_enabled: enabled.includes(name) ? enabled.filter((other) => other !== name) : [...enabled, name] });
  return (
    <>
      <Field label="Prompt">
        <textarea
          className="input"
          rows={3}
          placeholder="Added to the server's own. Such as: answer briefly."
          value={draft.system_prompt ?? ''}
          onChange={({ target }) => change({ system_prompt: target.value || null })}
        />
      </Field>
      <Field label="Model">
        <select
          className="input"
          value={draft.model ?? ''}
          onChange={({ target }) => change({ model: target.value || null })}
        >
          <option value="">The server's default ({models.find((model) => model.default)?.name})</option>
          {models.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      <Choices legend="Grounding">
        {(Object.keys(GROUNDING) as Settings['grounding'][]).map((grounding) => (
          <Choice
            key={grounding}
            type="radio"
            name="grounding"
            label={<code>{grounding}</code>}
            hint={GROUNDING[grounding]}
            checked={draft.grounding === grounding}
            onChange={() => change({ grounding })}
          />
        ))}
      </Choices>
      <Choices legend="Memory">
        <Choice
          label="Use long-term memory"
          hint="Recall and store facts that your other sessions share."
          checked={draft.memory}
          onChange={() => change({ memory: !draft.memory })}
        />
      </Choices>
      <Choices legend="Tools">
        {tools.map(({ name, description, approval }) => (
          <Choice
            key={name}
            label={
              <>
                <code>{name}</code> {approval && <span className="badge warning">Needs approval</span>}
              </>
            }
            hint={description}
            disabled={!draft.memory && MEMORY_TOOLS.includes(name)}
            checked={usableTools(draft).includes(name)}
            onChange={() => toggle(name)}
          />
        ))}
      </Choices>
    </>
  );
}

function Choices({ legend, children }: { legend: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="choices">
      <legend>{legend}</legend>
      <div className="card">{children}</div>
    </fieldset>
  );
}

function Choice({ label, hint, ...input }: ComponentProps<'input'> & { label: ReactNode; hint: string }): ReactNode {
  return (
    <label className="choice">
      <input type="checkbox" {...input} />
      <span>{label}</span>
      <small>{hint}</small>
    </label>
  );
}
