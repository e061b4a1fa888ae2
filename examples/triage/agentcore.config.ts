import { defineConfig, defineWorkflow } from 'agentcore';
import { z } from 'zod';

const DESK = `http://127.0.0.1:${process.env.DESK_PORT ?? 8200}`;
const Label = z.object({ label: z.enum(['billing', 'delivery', 'fault']) });

async function desk(path: string, init: RequestInit): Promise<unknown> {
  const response = await fetch(DESK + path, init);
  if (!response.ok) throw new Error(`The desk answered ${response.status}.`);
  return response.json();
}

const triage = defineWorkflow({
  name: 'triage',
  description: "Labels the desk's new tickets.",
  input: z.object({ limit: z.number().int().min(1).max(1000).default(200) }),
  async run({ limit }, flow) {
    const tickets = await flow.step(
      'fetch',
      ({ signal }) => desk(`/unlabelled?limit=${limit}`, { signal }) as Promise<{ id: string; text: string }[]>,
      { idempotent: true },
    );
    if (!tickets.length) return { written: 0 };

    const proposed = await Promise.all(
      tickets.map(async ({ id, text }) => {
        const { output } = await flow.agent(`label ${id}`, 'classifier', { message: text, schema: Label });
        return [id, output.label] as const;
      }),
    );
    const { approved, data: labels } = await flow.approval('review', Object.fromEntries(proposed));
    if (!approved) return { written: 0 };

    // The desk ignores a key that it has seen, so a write that a crash cut off may be sent again.
    const writes = Object.entries(labels).map(([id, label]) =>
      flow.step(
        `write ${id}`,
        ({ idempotencyKey, signal }) =>
          desk(`/labels?id=${id}&label=${label}`, {
            method: 'POST',
            headers: { 'Idempotency-Key': idempotencyKey },
            signal,
          }),
        { idempotent: true },
      ),
    );
    return { written: (await Promise.all(writes)).length };
  },
});

export default defineConfig({
  workflows: [triage],
  agents: { classifier: { prompt: 'Label this support ticket.', memory: false } },
});
