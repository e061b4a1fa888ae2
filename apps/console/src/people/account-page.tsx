import { type ReactNode, useState } from 'react';
import { api, renewingToken } from '../api/client.js';
import { useAction } from '../api/use-action.js';
import { changeQuery, useQuery } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import type { Role } from '../shell/sections.js';
import { useWorkspace } from '../shell/workspace.js';
import { Field, Form, Input } from '../ui/form.js';
import { Failure } from '../ui/states.js';
import { OwnFiles } from './own-files.js';
import { ProfileForm } from './profile-form.js';
import { RoleBadge, ROLES } from './roles.js';

export function AccountPage(): ReactNode {
  const { account } = useWorkspace();
  const email = account.email ?? '';
  const [oldPassword, setOldPassword] = useState('');
  const [password, setPassword] = useState('');
  // In the address, since a new token draws the whole console anew.
  const isChanged = useQuery().password === 'changed';
  const { run, isBusy, error } = useAction();
  const change = (): Promise<void> =>
    renewingToken(async () => {
      changeQuery({ password: undefined });
      await api.auth.changePassword({ old_password: oldPassword, new_password: password });
      changeQuery({ password: 'changed' });
      return (await api.auth.logIn({ email, password })).access_token;
    });

  return (
    <Collection title="Your account">
      <div className="panel card">
        <h2 className="plain">
          {email} <RoleBadge account={account} />
        </h2>
        <p className="muted">{ROLES[account.role as Role].rights}</p>
      </div>
      <ProfileForm />
      <Form className="panel card" onSubmit={() => run(change)}>
        <h2>Change your password</h2>
        <input hidden readOnly autoComplete="username" value={email} />
        <Field label="Present password">
          <Input
            type="password"
            autoComplete="current-password"
            required
            value={oldPassword}
            onChange={setOldPassword}
          />
        </Field>
        <Field label="New password" hint="It signs you out of other browsers. Your API keys stay.">
          <Input
            type="password"
            autoComplete="new-password"
            placeholder="At least 8 characters"
            required
            value={password}
            onChange={setPassword}
          />
        </Field>
        <Failure error={error} />
        {isChanged && (
          <p className="notice good" role="status">
            Your password has been changed.
          </p>
        )}
        <button className="button primary" aria-busy={isBusy}>
          Change password
        </button>
      </Form>
      <h2>Your files</h2>
      <OwnFiles />
    </Collection>
  );
}
