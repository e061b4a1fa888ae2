import { type ReactNode, use, useCallback } from 'react';
import { api } from '../api/client.js';
import type { Receipt, Run, Source, Step } from '../api/types.js';
import { useLoad } from '../api/use-load.js';
import { Link } from '../routing/link.js';
import { SessionContext } from '../sessions/open-session.js';
import { useWorkspace } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { Literal } from '../ui/literal.js';
import { readableJson } from '../ui/readable-json.js';
import { Marked } from './highlighted.js';
import { excerptOf } from './pieces.js';
import { describeSource, routeToSource, spellingOf } from './sources.js';

/** Each takes a request. The receipts of any others still link to them. */
const MOST_RESULTS_QUOTED = 10;

interface Quotable {
  label?: string;
  text?: string | null;
}

interface Props {
  runId: string;
  toolName?: string;
  receipts: Receipt[];
  /** Those whose messages can be quoted. */
  runs: Run[];
}

function stepKeyOf(source: Source | null): string | undefined {
  return source && 'seq' in source && source.seq ? `${source.run_id}/${source.seq}` : undefined;
}

async function loadResult(key: string): Promise<[string, Quotable]> {
  const [runId = '', seq] = key.split('/');
  const [step] = (await api.runs.steps(runId, { cursor: String(Number(seq) - 1), limit: 1 })).items;
  return [key, step ? quotableIn(step) : {}];
}

function quotableIn({ step_type, payload }: Step): Quotable {
  if (step_type === 'tool_result') return { label: payload.name, text: readableJson(payload.result) };
  if (step_type === 'approval') return { text: JSON.stringify(payload.arguments) };
  return step_type === 'user_message' ? { text: payload.content } : {};
}

/** The results that receipts name, by `stepKeyOf`. */
function useResults(receipts: Receipt[]): Map<string, Quotable> | undefined {
  const distinct = new Set(receipts.flatMap(({ source }) => stepKeyOf(source) ?? []));
  const keys = [...distinct].slice(0, MOST_RESULTS_QUOTED).join();
  const load = useCallback(
    async () => new Map(await Promise.all(keys.split(',').filter(Boolean).map(loadResult))),
    [keys],
  );
  return useLoad(load).data;
}

/** Each value of a call or an answer, with the words around it in its source. */
export function ReceiptList({ runId, toolName, receipts, runs }: Props): ReactNode {
  const open = use(SessionContext);
  const { tools } = useWorkspace();
  const results = useResults(receipts);

  const quotableOf = (source: Source): Quotable | undefined => {
    const key = stepKeyOf(source);
    if (key) return results?.get(key);
    if (source.kind === 'user' || source.kind === 'staff')
      return { text: runs.find(({ id }) => id === (source.run_id ?? runId))?.user_message };
    if (source.kind === 'system') return { text: open?.session.system_prompt };
    const tool = source.kind === 'schema' && tools.find(({ name }) => name === toolName);
    return tool ? { text: `${tool.description} ${JSON.stringify(tool.parameters)}` } : undefined;
  };

  return (
    <ul className="receipts card" aria-label="Receipts">
      {receipts.map((receipt, index) => {
        const { value, source } = receipt;
        const to = routeToSource(receipt, runId, open);
        const content = (
          <>
            <Icon name={source ? 'check' : 'alert'} />
            <code className="clipped">
              <Literal text={value} />
            </code>
            <span className="origin">
              {describeSource(source, runId)}
              {to && <Icon name="chevron" />}
            </span>
            {source ? (
              <Excerpt {...quotableOf(source)} find={spellingOf(receipt)} />
            ) : (
              <small>No message, result or memory vouches for it.</small>
            )}
          </>
        );
        return (
          <li key={index} className={source ? 'good' : 'danger'}>
            {to ? <Link to={to}>{content}</Link> : <div>{content}</div>}
          </li>
        );
      })}
    </ul>
  );
}

function Excerpt({ label, text, find }: Quotable & { find: string }): ReactNode {
  const excerpt = excerptOf(text ?? '', find);
  return (
    excerpt && (
      <small>
        {label && <code>{label}: </code>}
        <Marked text={excerpt} find={find} />
      </small>
    )
  );
}
