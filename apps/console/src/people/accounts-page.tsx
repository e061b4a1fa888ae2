import { type ReactNode, useCallback, useState } from 'react';
import { api } from '../api/client.js';
import type { Account } from '../api/types.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { useQuery } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import type { Role } from '../shell/sections.js';
import { useWorkspace } from '../shell/workspace.js';
import { TenantFilter } from '../tenants/tenant-filter.js';
import { DeleteButton } from '../ui/delete-button.js';
import { Dialog } from '../ui/dialog.js';
import { Field, Input, Select } from '../ui/form.js';
import { formatTime } from '../ui/format.js';
import { Icon, IconButton } from '../ui/icon.js';
import { type Column, Table } from '../ui/table.js';
import { changesTo, NAME_HINT } from './profile.js';
import { RoleBadge, ROLES } from './roles.js';

const ROLE_OPTIONS = Object.entries(ROLES).map(([role, { label }]) => [role, label] as const);

export function AccountsPage(): ReactNode {
  const { account: me, reloadCatalog } = useWorkspace();
  const { tenant } = useQuery();
  const pages = usePages(
    useCallback((cursor?: string) => api.users.list({ tenant, limit: PAGE_SIZE, cursor }), [tenant]),
  );
  const [edited, setEdited] = useState<Account | 'new'>();
  const columns: Column<Account>[] = [
    {
      title: 'Account',
      kind: 'main',
      cell: ({ id, email, username, tenant: theirs }) => (
        <>
          <span>{email}</span>
          <span className="faint">{[username, theirs, id === me.id && 'You'].filter(Boolean).join(' · ')}</span>
        </>
      ),
    },
    { title: 'Role', cell: (account) => <RoleBadge account={account} /> },
    { title: 'Created', cell: ({ created_at }) => formatTime(created_at) },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (account) => (
        <>
          <IconButton icon="edit" label="Edit account" onClick={() => setEdited(account)} />
          <DeleteButton noun="account" onConfirm={() => api.users.delete(account.id).then(pages.reload)}>
            {account.email} is deleted with its sessions, memories and keys.
          </DeleteButton>
        </>
      ),
    },
  ];
  const add = (
    <button type="button" className="button primary" onClick={() => setEdited('new')}>
      <Icon name="plus" /> Add account
    </button>
  );
  return (
    <Collection title="Accounts" about="The people of your team. Your customers are end users." isWide actions={add}>
      <TenantFilter />
      <Table label="Accounts" pages={pages} columns={columns} keyOf={({ id }) => id} empty={null} />
      {edited && (
        <AccountDialog
          account={edited === 'new' ? undefined : edited}
          onSaved={({ id }) => (id === me.id ? reloadCatalog() : Promise.resolve()).then(pages.reload)}
          onClose={() => {
            setEdited(undefined);
            // A save whose answer was lost may have made one.
            void pages.reload();
          }}
        />
      )}
    </Collection>
  );
}

interface DialogProps {
  /** Unset for a new one. */
  account?: Account;
  onSaved: (account: Account) => Promise<void>;
  onClose: () => void;
}

function AccountDialog({ account, onSaved, onClose }: DialogProps): ReactNode {
  const [email, setEmail] = useState(account?.email ?? '');
  const [name, setName] = useState(account?.username ?? '');
  const [password, setPassword] = useState('');
  const { account: me, hasTenants } = useWorkspace();
  const query = useQuery();
  const [tenant, setTenant] = useState((account ? account.tenant : (me.tenant ?? query.tenant)) ?? '');
  const [chosenRole, setRole] = useState((account?.role ?? 'member') as Role);
  const role = tenant && chosenRole === 'member' ? 'staff' : chosenRole;
  const save = (): Promise<Account> =>
    account
      ? api.users.update(account.id, {
          ...changesTo(account, email, name),
          role: role === account.role ? undefined : role,
          password: password || undefined,
        })
      : api.users.create({ email, password, role, tenant: tenant.trim() || null, username: name.trim() || null });
  return (
    <Dialog
      title={account?.email ?? 'Add an account'}
      verb={account ? 'Save' : 'Add'}
      onConfirm={() => save().then(onSaved)}
      onClose={onClose}
    >
      <Field label="Email">
        <Input type="email" autoComplete="off" required value={email} onChange={setEmail} />
      </Field>
      <Field label="Name (optional)" hint={NAME_HINT}>
        <Input autoComplete="off" value={name} onChange={setName} />
      </Field>
      {hasTenants && !account && (
        <Field
          label="Tenant's id (optional)"
          hint="They then reach only that tenant's data. It can't be changed later."
        >
          <Input autoComplete="off" value={tenant} onChange={setTenant} />
        </Field>
      )}
      <Field label="Role" hint={ROLES[role].rights}>
        <Select
          options={ROLE_OPTIONS.filter(([option]) => !tenant || option !== 'member')}
          value={role}
          onChange={(chosen) => setRole(chosen as Role)}
        />
      </Field>
      <Field label={account ? 'New password (optional)' : 'Password'} hint={account && 'It signs them out everywhere.'}>
        <Input
          type="password"
          autoComplete="new-password"
          placeholder="At least 8 characters"
          required={!account}
          value={password}
          onChange={setPassword}
        />
      </Field>
    </Dialog>
  );
}
