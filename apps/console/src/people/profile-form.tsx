import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import { useAction } from '../api/use-action.js';
import { useWorkspace } from '../shell/workspace.js';
import { Field, Form, Input } from '../ui/form.js';
import { Failure } from '../ui/states.js';
import { changesTo, NAME_HINT } from './profile.js';

export function ProfileForm(): ReactNode {
  const { account, reloadCatalog } = useWorkspace();
  // A field that has not been touched follows the account, which an admin may change meanwhile.
  const [typed, setTyped] = useState<{ email?: string; name?: string }>({});
  const { email = account.email ?? '', name = account.username ?? '' } = typed;
  const [savedAs, setSavedAs] = useState<typeof typed>();
  const { run, isBusy, error } = useAction();
  const save = async (): Promise<void> => {
    setSavedAs(undefined);
    await api.auth.updateMe(changesTo(account, email, name));
    await reloadCatalog();
    setSavedAs(typed);
  };
  return (
    <Form className="panel card" onSubmit={() => run(save)}>
      <h2>Change your details</h2>
      <Field label="Email" hint="You sign in with it.">
        <Input
          type="email"
          autoComplete="email"
          required
          value={email}
          onChange={(email) => setTyped({ ...typed, email })}
        />
      </Field>
      <Field label="Name (optional)" hint={NAME_HINT}>
        <Input autoComplete="name" value={name} onChange={(name) => setTyped({ ...typed, name })} />
      </Field>
      <Failure error={error} />
      {savedAs === typed && (
        <p className="notice good" role="status">
          Your details have been saved.
        </p>
      )}
      <button className="button primary" aria-busy={isBusy}>
        Save
      </button>
    </Form>
  );
}
