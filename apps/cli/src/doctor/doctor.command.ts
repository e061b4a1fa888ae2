import type { INestApplicationContext } from '@nestjs/common';
import { Config, loadProjectConfig } from '#config';
import { messageOf } from '#core';
import { LlmModule } from '#llm';
import { WebTools } from '#tools';
import { printable } from '../chat/printable.js';
import { withModules } from '../with-modules.js';
import type { Check } from './check.js';
import { connectionChecks } from './connection.checks.js';
import { modelChecks } from './model.checks.js';
import { storeChecks } from './store.checks.js';
import { toolChecks } from './tool.checks.js';

export async function doctor(): Promise<void> {
  const config = await loadProjectConfig();
  const faults = await withModules(config, { imports: [LlmModule], providers: [WebTools] }, runChecks);
  console.log(faults ? `\n${faults} ${faults === 1 ? 'fault' : 'faults'} to mend.` : '\nNo faults.');
  process.exitCode = faults ? 1 : 0;
}

/** One at a time, since a local server answers one at a time. Gives the number of faults. */
async function runChecks(app: INestApplicationContext): Promise<number> {
  const config = app.get(Config);
  let faults = 0;
  for (const check of [...storeChecks(app), ...connectionChecks(config), ...modelChecks(app), ...toolChecks(app)]) {
    const { isOk, finding } = await outcomeOf(check, config);
    if (!isOk) faults += 1;
    console.log(printable(config.withoutSecrets(`${isOk ? 'ok   ' : 'FAULT'}  ${check.subject}: ${finding}`)));
  }
  return faults;
}

async function outcomeOf(check: Check, { env }: Config): Promise<{ isOk: boolean; finding: string }> {
  try {
    return { isOk: true, finding: await check.run(AbortSignal.timeout(Math.ceil(env.RUN_TIMEOUT * 1000))) };
  } catch (error) {
    return { isOk: false, finding: messageOf(error) };
  }
}
