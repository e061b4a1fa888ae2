import type { ReactNode } from 'react';
import type { Approval, Run } from '../api/types.js';
import { Arguments } from '../receipts/arguments.js';
import { ReceiptList } from '../receipts/receipt-list.js';

/** An end user gets no receipts, and arguments only where they are theirs to see. */
export type AskedCall = Pick<Approval, 'call_id' | 'name' | 'arguments' | 'provenance' | 'approver' | 'bound'>;

/** What an approver judges: the arguments, and where each value came from. */
export function CallToDecide({ runId, call, runs }: { runId: string; call: AskedCall; runs: Run[] }): ReactNode {
  const { name, arguments: values, provenance = [] } = call;
  return (
    <>
      {values && <Arguments runId={runId} values={values} receipts={provenance} />}
      {provenance.length > 0 && <ReceiptList runId={runId} toolName={name} receipts={provenance} runs={runs} />}
    </>
  );
}
