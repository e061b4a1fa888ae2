import type { ReactNode } from 'react';
import { Arguments } from '../receipts/arguments.js';
import { Highlighted } from '../receipts/highlighted.js';
import { ReceiptList } from '../receipts/receipt-list.js';
import type { CallSpan } from '../runs/spans.js';
import { useSession } from '../sessions/open-session.js';
import { Busy } from '../ui/states.js';
import { Part } from './parts.js';

export function CallDetail({ runId, call: { step, result } }: { runId: string; call: CallSpan }): ReactNode {
  const { route } = useSession();
  const { name, thought, grounding, arguments: values, raw_arguments, provenance = [] } = step.payload;
  return (
    <>
      {thought && <p className="thought plain">{thought}</p>}
      <Part title="Arguments" aside={grounding && `declared source: ${grounding}`}>
        {values ? (
          <Arguments runId={runId} values={values} receipts={provenance} />
        ) : (
          <pre className="block">{raw_arguments}</pre>
        )}
      </Part>
      {provenance.length > 0 && (
        <Part
          title="Receipts"
          aside={`${provenance.filter(({ source }) => source).length} of ${provenance.length} sourced`}
        >
          <ReceiptList runId={runId} toolName={name} receipts={provenance} />
        </Part>
      )}
      <Part title="Result" aside={result?.payload.error}>
        {result ? (
          <pre className={`block ${result.payload.error ? 'danger' : ''}`}>
            <Highlighted text={result.payload.result} find={route.step === result.seq ? route.find : undefined} />
          </pre>
        ) : (
          <Busy>Running…</Busy>
        )}
      </Part>
    </>
  );
}
