import type { ReactNode } from 'react';
import type { Step } from '../api/types.js';
import { Arguments } from '../receipts/arguments.js';
import { Highlighted } from '../receipts/highlighted.js';
import { AWAITED } from '../runs/call-outcome.js';
import { type CallSpan, isScript } from '../runs/spans.js';
import { useSession } from '../sessions/open-session.js';
import { formatTime } from '../ui/format.js';
import { readableJson } from '../ui/readable-json.js';
import { Busy } from '../ui/states.js';
import { InnerRun } from './inner-run.js';
import { Part, ReceiptsPart } from './parts.js';

export function CallDetail({ runId, call }: { runId: string; call: CallSpan }): ReactNode {
  const { route } = useSession();
  const { step, waiting, result } = call;
  const innerId = (waiting ?? result)?.payload.run_id;
  const { name, thought, grounding, arguments: values, raw_arguments, provenance, bound } = step.payload;
  const code = isScript(call) ? String(values?.code) : undefined;
  return (
    <>
      {thought && <p className="thought plain">{thought}</p>}
      <Part title={code === undefined ? 'Arguments' : 'Code'} aside={grounding && `declared source: ${grounding}`}>
        {values && code === undefined ? (
          <Arguments runId={runId} values={values} receipts={provenance} />
        ) : (
          <pre className="block">{code ?? raw_arguments}</pre>
        )}
        {bound?.[0] && <p className="faint">The server filled in {bound.join(', ')}.</p>}
      </Part>
      <ReceiptsPart runId={runId} toolName={name} receipts={provenance} />
      {innerId && <InnerRun runId={innerId} />}
      <Part title="Result" aside={result?.payload.error}>
        {result ? (
          <pre className={`block ${result.payload.error && result.payload.error !== 'pending' ? 'danger' : ''}`}>
            <Highlighted
              text={readableJson(result.payload.result)}
              find={route.step === result.seq ? route.find : undefined}
            />
          </pre>
        ) : (
          <Busy>{waiting ? describeWait(waiting.payload) : 'Running…'}</Busy>
        )}
      </Part>
    </>
  );
}

function describeWait({ for: kind, expires_at }: Step<'waiting'>['payload']): string {
  return `Waiting for ${AWAITED[kind]}${expires_at ? `, until ${formatTime(expires_at)}` : ''}`;
}
