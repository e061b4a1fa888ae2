import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { Tenant } from '../api/types.js';
import { Dialog } from '../ui/dialog.js';
import { Field, Input } from '../ui/form.js';

interface Props {
  /** Unset for a new one. */
  tenant?: Tenant;
  onSaved: () => Promise<unknown>;
  onClose: () => void;
}

export function TenantDialog({ tenant, onSaved, onClose }: Props): ReactNode {
  const [id, setId] = useState(tenant?.id ?? '');
  const [name, setName] = useState(tenant?.name ?? '');
  const [tokens, setTokens] = useState(String(tenant?.monthly_tokens ?? ''));
  const [usd, setUsd] = useState(String(tenant?.monthly_usd ?? ''));
  // A new one's id may be that of one which exists, whose settings an empty field must not clear.
  const empty = tenant ? null : undefined;
  const save = (): Promise<Tenant> =>
    api.tenants.put(tenant?.id ?? id.trim(), {
      name: name.trim() || empty,
      monthly_tokens: tokens ? Number(tokens) : empty,
      monthly_usd: usd ? Number(usd) : empty,
    });
  return (
    <Dialog
      title={tenant?.id ?? 'Add a tenant'}
      verb={tenant ? 'Save' : 'Add'}
      onConfirm={() => save().then(onSaved)}
      onClose={onClose}
    >
      {!tenant && (
        <Field label="Id" hint="Your own, as its users' tokens have it.">
          <Input required value={id} onChange={setId} />
        </Field>
      )}
      <Field label="Name (optional)">
        <Input value={name} onChange={setName} />
      </Field>
      <Field label="Tokens a month (optional)">
        <Input type="number" min={0} value={tokens} onChange={setTokens} />
      </Field>
      <Field label="Dollars a month (optional)" hint="It counts only models whose price is known.">
        <Input type="number" min={0} step="any" value={usd} onChange={setUsd} />
      </Field>
    </Dialog>
  );
}
