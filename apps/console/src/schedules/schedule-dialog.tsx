import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { Schedule } from '../api/types.js';
import { useWorkspace } from '../shell/workspace.js';
import { Dialog } from '../ui/dialog.js';
import { Field, Input, Select } from '../ui/form.js';
import { agentNameOf, workflowIn } from '../workflows/agent-name.js';
import { InputField, parseInput } from '../workflows/input-field.js';
import { type Body, useCreateOnce } from './use-create-once.js';

const KINDS = Object.entries({ cron: 'Again and again', at: 'Once' });

type Fields = Record<
  'agent' | 'message' | 'input' | 'kind' | 'cron' | 'at' | 'timezone' | 'end_user' | 'tenant',
  string
>;

interface Props {
  /** Unset for a new one. */
  schedule?: Schedule;
  onSaved: () => Promise<void>;
  onClose: () => void;
}

function bodyOf({ agent, message, input, kind, cron, at, timezone, end_user, tenant }: Fields): Body {
  const workflow = workflowIn(agent);
  return {
    ...(workflow ? { workflow, input: parseInput(input) } : { agent, message }),
    cron: kind === 'cron' ? cron : null,
    // The field leaves out the seconds.
    at: kind === 'at' ? at.replace(/T\d\d:\d\d$/, '$&:00') : null,
    timezone: timezone.trim(),
    end_user: end_user.trim() || null,
    tenant: tenant.trim() || null,
  };
}

/** Only these are sent, so that a colleague's other changes stay. */
function changesOf(before: Body, after: Body): Partial<Body> {
  return Object.fromEntries(
    Object.entries(after).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof Body]),
    ),
  );
}

export function ScheduleDialog({ schedule, onSaved, onClose }: Props): ReactNode {
  const { agents, workflows, hasTenants } = useWorkspace();
  // A schedule stays of its kind.
  const names = [
    ...(schedule?.workflow ? [] : agents.map(({ name }) => name)),
    ...(schedule?.agent ? [] : workflows.map(({ name }) => agentNameOf(name))),
  ];
  const [initial] = useState<Fields>({
    agent: schedule ? (schedule.agent ?? agentNameOf(schedule.workflow!)) : (names[0] ?? ''),
    input: JSON.stringify(schedule?.input ?? {}),
    message: schedule?.message ?? '',
    kind: schedule?.at ? 'at' : 'cron',
    cron: schedule?.cron ?? '0 9 * * 1-5',
    at: schedule?.at ?? '',
    timezone: schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    end_user: schedule?.end_user ?? '',
    tenant: schedule?.tenant ?? '',
  });
  const [fields, setFields] = useState(initial);
  const bind = (name: keyof Fields): { value: string; onChange: (value: string) => void } => ({
    value: fields[name],
    onChange: (value) => setFields({ ...fields, [name]: value }),
  });
  const workflow = workflowIn(fields.agent);
  const create = useCreateOnce();
  const save = async (): Promise<Schedule> =>
    schedule ? api.schedules.update(schedule.id, changesOf(bodyOf(initial), bodyOf(fields))) : create(bodyOf(fields));
  // The browser's picker can't show a time with an offset, which the API allows.
  const hasOffset = /Z$|[+-]\d\d:\d\d$/.test(initial.at);

  return (
    <Dialog
      title={schedule ? 'Edit this schedule' : 'New schedule'}
      verb="Save"
      onConfirm={() => save().then(onSaved)}
      onClose={onClose}
    >
      <Field label="Agent">
        <Select options={[...new Set([...names, initial.agent])].map((name) => [name, name])} {...bind('agent')} />
      </Field>
      {workflow ? (
        <InputField workflow={workflow} {...bind('input')} />
      ) : (
        <Field label="Message">
          <textarea
            className="input"
            rows={3}
            required
            value={fields.message}
            onChange={({ target }) => setFields({ ...fields, message: target.value })}
          />
        </Field>
      )}
      <Field label="When">
        <Select options={KINDS} {...bind('kind')} />
      </Field>
      {fields.kind === 'cron' ? (
        <Field label="Cron line" hint="Minute, hour, day, month, weekday. 0 9 * * 1-5 is 9:00 on weekdays.">
          <Input required {...bind('cron')} />
        </Field>
      ) : (
        <Field label="Time">
          <Input type={hasOffset ? 'text' : 'datetime-local'} required {...bind('at')} />
        </Field>
      )}
      <Field label="Time zone">
        <Input required list="time-zones" {...bind('timezone')} />
      </Field>
      <datalist id="time-zones">
        {Intl.supportedValuesOf('timeZone').map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <Field label="End user's id (optional)" hint="They can read the message. Without one, the runs are your own.">
        <Input {...bind('end_user')} />
      </Field>
      {hasTenants && (
        <Field label="That end user's tenant (optional)">
          <Input {...bind('tenant')} />
        </Field>
      )}
    </Dialog>
  );
}
