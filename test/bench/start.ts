import { fileURLToPath } from 'node:url';
import { Child } from '../support/child.js';
import { freePort } from '../support/loopback.server.js';
import { EMBEDDED, Sandbox } from '../support/sandbox.js';
import { percentile } from './timing.js';

const LATER_STARTS = 5;
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

async function secondsToReady(sandbox: Sandbox): Promise<number> {
  const PORT = String(await freePort());
  const began = performance.now();
  const server = new Child('npm', ['start'], { cwd: ROOT, env: sandbox.settings({ ...EMBEDDED, PORT }) });
  try {
    const isHealthy = () =>
      fetch(`http://127.0.0.1:${PORT}/health`).then(
        ({ ok }) => ok,
        () => false,
      );
    await server.until('a healthy /health', isHealthy);
    return (performance.now() - began) / 1000;
  } finally {
    server.signalGroup('SIGINT');
    await server.exited();
  }
}

export async function start(): Promise<void> {
  const sandbox = await new Sandbox().start();
  try {
    console.log(
      `From npm start to ready, making the embedded database: ${(await secondsToReady(sandbox)).toFixed(1)} s`,
    );
    const later: number[] = [];
    while (later.length < LATER_STARTS) later.push(await secondsToReady(sandbox));
    console.log(`Later starts, the median of ${LATER_STARTS}: ${percentile(later, 0.5).toFixed(1)} s`);
  } finally {
    await sandbox.stop();
  }
}
