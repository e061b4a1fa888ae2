import { type ReactNode, useCallback, useState } from 'react';
import { api } from '../api/client.js';
import type { Schedule } from '../api/types.js';
import { usePolling } from '../api/use-load.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { Link } from '../routing/link.js';
import { useQuery } from '../routing/route.js';
import { traceOfAnyRun } from '../sessions/open-session.js';
import { Collection } from '../shell/collection.js';
import { useWorkspace } from '../shell/workspace.js';
import { TenantFilter } from '../tenants/tenant-filter.js';
import { ActionButton } from '../ui/action-button.js';
import { DeleteButton } from '../ui/delete-button.js';
import { Icon, IconButton } from '../ui/icon.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { ScheduleDialog } from './schedule-dialog.js';
import { NextTimes, Outcome, Problem } from './schedule-state.js';

function MessageCell({ schedule }: { schedule: Schedule }): ReactNode {
  const { message, agent, workflow, input, end_user, tenant, cron, timezone } = schedule;
  return (
    <>
      <span>{(message ?? JSON.stringify(input)).slice(0, 200)}</span>
      <span className="faint">
        {workflow ? `Starts ${workflow}` : `To ${agent}`}
        {end_user && ` for ${end_user}`}
        {tenant && ` in ${tenant}`} · {cron ? <code>{cron}</code> : 'once'} · {timezone}
      </span>
      <Problem schedule={schedule} />
    </>
  );
}

export function SchedulesPage(): ReactNode {
  const { agents, workflows } = useWorkspace();
  const { tenant } = useQuery();
  const pages = usePages(
    useCallback((cursor?: string) => api.schedules.list({ tenant, limit: PAGE_SIZE, cursor }), [tenant]),
  );
  usePolling(pages.reload);
  const [edited, setEdited] = useState<Schedule | 'new'>();
  const columns: Column<Schedule>[] = [
    { title: 'Message', kind: 'main', cell: (schedule) => <MessageCell schedule={schedule} /> },
    { title: 'Latest', cell: (schedule) => <Outcome schedule={schedule} /> },
    { title: 'Next, in your time zone', cell: (schedule) => <NextTimes schedule={schedule} /> },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (schedule) => {
        const { id, paused, next_at, last_run_id } = schedule;
        return (
          <>
            {last_run_id && (
              <Link className="button" to={traceOfAnyRun(last_run_id)}>
                Last run
              </Link>
            )}
            {(paused || next_at) && (
              <ActionButton onPress={() => api.schedules.update(id, { paused: !paused }).then(pages.reload)}>
                {paused ? 'Resume' : 'Pause'}
              </ActionButton>
            )}
            <IconButton icon="edit" label="Edit schedule" onClick={() => setEdited(schedule)} />
            <DeleteButton noun="schedule" onConfirm={() => api.schedules.delete(id).then(pages.reload)}>
              It sends no more messages. Its runs stay.
            </DeleteButton>
          </>
        );
      },
    },
  ];
  const add = agents.length + workflows.length > 0 && (
    <button type="button" className="button primary" onClick={() => setEdited('new')}>
      <Icon name="plus" /> New schedule
    </button>
  );
  const empty = (
    <Empty icon="clock" title="No schedules yet">
      A schedule sends a message to an agent or starts a workflow, once or again and again.
      {!add && ' Define an agent in the config file first.'}
    </Empty>
  );
  return (
    <Collection title="Schedules" isWide actions={add}>
      <TenantFilter />
      <Table label="Schedules" pages={pages} columns={columns} keyOf={({ id }) => id} empty={empty} />
      {edited && (
        <ScheduleDialog
          schedule={edited === 'new' ? undefined : edited}
          onSaved={pages.reload}
          onClose={() => setEdited(undefined)}
        />
      )}
    </Collection>
  );
}
