import { describe, expect, it } from '@jest/globals';
import type { Step } from '#runs';
import { Provenance } from './provenance.js';
import type { TracedRun } from './source-text.js';

const { signal } = new AbortController();
const reply = { step_type: 'llm_call', payload: {} };
const result = (text) => ({ step_type: 'tool_result', payload: { name: 'look_up', result: text, error: null } });
const numbered = (...steps) => steps.map((step, index) => ({ ...step, seq: index + 1 })) as Step[];
const runOf = (turn: number, own = {}, more = {}): TracedRun => ({
  userId: 'ada',
  historyKey: 'one',
  firstTurn: 1,
  own: { id: `run ${turn}`, turn, user_message: 'Go.', steps: numbered(reply), ...own },
  readTurns: () => Promise.reject(new Error('The database was read.')),
  prompt: null,
  given: [],
  ...more,
});

async function sourceOf(provenance: Provenance, run: TracedRun, id: string, isStored = true) {
  const followed = provenance.follow(run, signal);
  const [receipt] = await followed.traceCall({ id }, undefined);
  followed.close(isStored);
  return receipt!.source;
}

describe("a session's index", () => {
  it('is made in slices, between which the run can be stopped', async () => {
    const user_message = Array.from({ length: 500_000 }, (_, index) => index).join(' ');
    const cancel = new AbortController();
    const run = new Provenance().follow(runOf(1, { user_message }), cancel.signal);
    setImmediate(() => cancel.abort('cancelled'));
    await expect(run.traceCall({ id: 77 }, undefined)).rejects.toBe('cancelled');
  });

  it('reads only the turns since the last run, however that ended, and the first is still a source', async () => {
    const read: number[] = [];
    const readTurns = async (first: number, last: number) =>
      Array.from({ length: last - first + 1 }, (_, index) => {
        const turn = first + index;
        read.push(turn);
        return { id: `run ${turn}`, turn, user_message: `Order A-${turn}.`, steps: [] };
      });
    const provenance = new Provenance();
    await sourceOf(provenance, runOf(2001, {}, { readTurns }), 'A-1', false);
    expect(read.splice(0)).toHaveLength(2000);
    expect(await sourceOf(provenance, runOf(2002, {}, { readTurns }), 'A-1')).toEqual({
      kind: 'user',
      run_id: 'run 1',
    });
    expect(read).toEqual([2001]);
  });

  it('grows through a park and into the next run, and reads no result twice', async () => {
    const provenance = new Provenance();
    const cited = { kind: 'tool_result', run_id: 'run 1', seq: 2 };
    await sourceOf(provenance, runOf(1, { steps: numbered(reply, result('A-100'), reply) }), 'A-100');
    const ending = { step_type: 'final_answer', payload: {} };
    const resumed = runOf(1, {
      steps: numbered(reply, result('Not read again.'), reply, result('B-200'), reply, ending),
    });
    expect(await sourceOf(provenance, resumed, 'A-100')).toEqual(cited);
    expect(await sourceOf(provenance, runOf(2), 'B-200')).toEqual({ ...cited, seq: 4 });
  });

  it('forgets a result that its worker may not have stored', async () => {
    const provenance = new Provenance();
    await sourceOf(provenance, runOf(1, { steps: numbered(reply, result('A-100'), reply) }), 'A-100', false);
    expect(
      await sourceOf(provenance, runOf(1, { steps: numbered(reply, result('Lost.'), reply) }), 'A-100'),
    ).toBeNull();
  });

  it('takes a source of any kind with a message, and keeps it for later runs', async () => {
    const source = { kind: 'file', file_id: 'invoice' };
    const earlier = runOf(1, { brought: [{ text: 'Invoice INV-52207', source }] }).own;
    const run = runOf(2, {}, { readTurns: async () => [earlier] });
    expect(await sourceOf(new Provenance(), run, 'INV-52207')).toEqual(source);
  });
});
