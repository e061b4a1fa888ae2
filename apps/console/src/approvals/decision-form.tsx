import './approvals.css';
import type { AgentCore } from 'agentcore/client';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import { hasStatus } from '../api/explain.js';
import { useAction } from '../api/use-action.js';
import { useStored } from '../api/use-stored.js';
import { useHasRole } from '../shell/workspace.js';
import { Input, Select } from '../ui/form.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { SteadyButton } from '../ui/steady-button.js';
import { ArgumentsEditor } from './arguments-editor.js';
import type { AskedCall } from './call-to-decide.js';
import { changedNames } from './changes.js';
import { type Edit, fieldsFor, valuesOf } from './edits.js';

const AUDIENCES: [string, string][] = [
  ['note', 'Only staff'],
  ['reason', 'Tell the agent and the customer'],
];

interface Props {
  client: AgentCore;
  runId: string;
  call: AskedCall;
  /** Whether the call is another user's to confirm. Staff may still decide it, but must first say that they mean to. */
  isCustomers?: boolean;
  /** Also called if somebody else was first, with `isLate` set. */
  onDecided?: (isLate: boolean) => unknown;
}

export function DecisionForm({ isCustomers, ...props }: Props): ReactNode {
  const [isOverruling, setIsOverruling] = useState(false);
  if (!isCustomers) return <Decision {...props} />;
  return (
    <>
      <div className="customers-call">
        <span className="muted">
          {isOverruling
            ? 'The customer has not confirmed this. If you approve it, it runs without their word.'
            : 'The customer is asked to confirm this in their chat.'}
        </span>
        <button type="button" className="button quiet" onClick={() => setIsOverruling(!isOverruling)}>
          {isOverruling ? 'Leave it to them' : 'Decide for them…'}
        </button>
      </div>
      {isOverruling && <Decision {...props} />}
    </>
  );
}

/** It is no form, so that Enter in a field decides nothing. */
function Decision({ client, runId, call, onDecided }: Props): ReactNode {
  const { call_id, bound = [] } = call;
  const [text, changeText] = useStored(`reason.${runId}.${call_id}`, '');
  const [edit, changeEdit] = useStored<Edit | null>(`edit.${runId}.${call_id}`, null);
  const isStaff = useHasRole('staff') && client === api;
  const [isShared, setIsShared] = useState(false);
  const field = isStaff && !isShared ? 'note' : 'reason';
  const label = field === 'note' ? 'Private note for staff' : 'Reason, which the agent is told';
  const asked = Object.fromEntries(Object.entries(call.arguments ?? {}).filter(([name]) => !bound.includes(name)));
  const ownEdit = isStaff ? edit : null;
  const { run, isBusy, error } = useAction();

  const decide = (approved: boolean): void =>
    run(async () => {
      const values = approved && ownEdit ? valuesOf(ownEdit, asked) : asked;
      const edited = changedNames(asked, values).length ? values : undefined;
      try {
        await client.approvals.decide(runId, call_id, {
          approved,
          arguments: edited,
          [field]: text.trim() || undefined,
        });
      } catch (refusal) {
        if (hasStatus(refusal, 409)) await onDecided?.(true);
        throw refusal;
      }
      await onDecided?.(false);
    });

  return (
    <>
      {ownEdit && (
        <ArgumentsEditor asked={asked} bound={bound} edit={ownEdit} onChange={(next) => changeEdit(() => next)} />
      )}
      <Failure error={error} />
      <div className="decision">
        <Input aria-label={label} placeholder={label} value={text} onChange={(typed) => changeText(() => typed)} />
        {isStaff && (
          <Select
            aria-label="Who reads it"
            options={AUDIENCES}
            value={field}
            onChange={(chosen) => setIsShared(chosen === 'reason')}
          />
        )}
        <div className="verdicts">
          {isStaff && !ownEdit && (
            <button type="button" className="button quiet" onClick={() => changeEdit(() => fieldsFor(asked))}>
              <Icon name="edit" /> Edit arguments
            </button>
          )}
          <SteadyButton aria-busy={isBusy} onClick={() => decide(false)}>
            Deny
          </SteadyButton>
          <SteadyButton className="button primary" aria-busy={isBusy} onClick={() => decide(true)}>
            {ownEdit ? 'Approve as edited' : 'Approve'}
          </SteadyButton>
        </div>
      </div>
    </>
  );
}
