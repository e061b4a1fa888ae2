// What the processes for scripts run. They keep executions between jobs only to spare a replay, so any can be dropped.
import type { ScriptJob, ScriptProgress } from './messages.js';
import { Sandbox } from './sandbox.js';

/** Of the executions that wait for their calls, besides the latest. */
const MOST_IDLE_MB = 256;
const LARGE_MB = 64;

/** The latest last. */
const sandboxes = new Map<string, Sandbox>();

export default async function advance(job: ScriptJob): Promise<ScriptProgress> {
  const sandbox = job.start ? await Sandbox.open(job.start.seed) : sandboxes.get(job.id);
  sandboxes.delete(job.id);
  if (sandbox?.delivered !== job.delivered) return 'lost';
  let idleMb = 0;
  for (const [id, { megabytes }] of [...sandboxes].reverse())
    if ((idleMb += megabytes) > MOST_IDLE_MB) sandboxes.delete(id);
  const progress = sandbox.advance(job);
  if (!progress.end) sandboxes.set(job.id, sandbox);
  return { ...progress, isLarge: sandbox.megabytes > LARGE_MB };
}
