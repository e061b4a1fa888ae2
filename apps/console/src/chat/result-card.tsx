import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { useStored } from '../api/use-stored.js';
import { Arguments } from '../receipts/arguments.js';
import type { CallSpan } from '../runs/spans.js';
import { useSession } from '../sessions/open-session.js';
import { Form, Input } from '../ui/form.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { SteadyButton } from '../ui/steady-button.js';

/** Only an object or a list is read as JSON, so that a long number keeps its digits. */
function resultIn(text: string): unknown {
  try {
    return /^\s*[{[]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** Stands in for the app that would answer a client tool's call. */
export function ResultCard({ runId, call }: { runId: string; call: CallSpan }): ReactNode {
  const { client } = useSession();
  const { call_id, name, arguments: values, provenance } = call.step.payload;
  const [text, changeText] = useStored(`result.${runId}.${call_id}`, '');
  const { run, isBusy, error } = useAction();
  const send = (body: { result: unknown } | { error: string }): void =>
    run(() => client.runs.sendResult(runId, call_id, body));

  return (
    <section className="callout accent" aria-label={`Result of ${name}`}>
      <h2>
        <Icon name="tool" />
        <span>
          Your app would answer <code>{name}</code>
        </span>
      </h2>
      {values && Object.keys(values).length > 0 && <Arguments runId={runId} values={values} receipts={provenance} />}
      <Failure error={error} />
      <Form className="decision" onSubmit={() => send({ result: resultIn(text) })}>
        <Input
          aria-label="Result"
          placeholder="Its result, as text or JSON"
          value={text}
          onChange={(typed) => changeText(() => typed)}
          // A stray Enter must not answer for good.
          onKeyDown={(event) => event.key === 'Enter' && !text.trim() && event.preventDefault()}
        />
        <SteadyButton aria-busy={isBusy} onClick={() => send({ error: text.trim() || 'It failed.' })}>
          Send as error
        </SteadyButton>
        <SteadyButton type="submit" className="button primary" aria-busy={isBusy}>
          Send result
        </SteadyButton>
      </Form>
    </section>
  );
}
