import type { ReactNode } from 'react';
import { changeQuery, useQuery } from '../routing/route.js';
import { STATUSES } from '../runs/status.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { TenantFilter } from '../tenants/tenant-filter.js';
import { Field, Input, Select } from '../ui/form.js';
import { SearchBox } from '../ui/search-box.js';
import { UTC } from './days.js';

const ANY = ['', 'Any'] as const;
const RATINGS = Object.entries({ up: 'Rated up', down: 'Rated down' });
const STATUS_OPTIONS = Object.entries(STATUSES).map(([status, { label }]) => [status, label] as const);

const setEndUser = (end_user: string): void => changeQuery({ end_user });

export function Filters(): ReactNode {
  const query = useQuery();
  const { agents, hasTenants } = useWorkspace();
  const isStaff = useHasRole('staff');
  const bind = (name: string): { value: string; onChange: (value: string) => void } => ({
    value: query[name] ?? '',
    onChange: (value) => changeQuery({ [name]: value }),
  });
  // An agent that was removed still has its runs.
  const names = new Set([...agents.map(({ name }) => name), ...(query.agent ? [query.agent] : [])]);
  const zone = query.zone === UTC ? ' (UTC)' : '';
  return (
    <div className="filters" role="search">
      <Field label="Agent">
        <Select options={[ANY, ...[...names].map((name) => [name, name] as const)]} {...bind('agent')} />
      </Field>
      {(hasTenants || query.tenant) && (
        <Field label="Tenant">
          <TenantFilter />
        </Field>
      )}
      {isStaff && (
        <Field label="End user">
          <SearchBox label="End user's id" value={query.end_user} onSearch={setEndUser} />
        </Field>
      )}
      {query.variant && (
        <Field label="Variant">
          <Select options={[ANY, [query.variant, query.variant]]} {...bind('variant')} />
        </Field>
      )}
      <Field label="Status">
        <Select options={[ANY, ...STATUS_OPTIONS]} {...bind('status')} />
      </Field>
      <Field label="Feedback">
        <Select options={[ANY, ...RATINGS]} {...bind('feedback')} />
      </Field>
      <Field label={`From${zone}`}>
        <Input type="date" {...bind('from')} />
      </Field>
      <Field label={`To${zone}`}>
        <Input type="date" {...bind('to')} />
      </Field>
    </div>
  );
}
