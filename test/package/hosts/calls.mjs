// A Nest app with no HTTP, whose provider calls AgentCore while the app is still starting.
import { Inject } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { AgentCoreModule, AgentCoreService, z } from 'agentcore';

class Job {
  constructor(core) {
    this.core = core;
  }

  async onModuleInit() {
    const { core } = this;
    const endUser = { id: 'c17', private: { brand: 'Hearth' } };
    const request = { message: 'When?', endUser, schema: z.object({ at: z.date() }), idempotencyKey: 'one' };
    const [first, second] = [await core.run('clerk', request), await core.run('clerk', request)];
    const mistakes = [core.run('nobody', request), core.run('clerk', { ...request, sesionId: '' })];
    const outcome = {
      refusals: await Promise.all(mistakes.map((mistake) => mistake.catch(({ code }) => code))),
      status: first.status,
      year: first.output.at.getUTCFullYear(),
      isSameRun: first.runId === second.runId,
      workflow: Object.keys(await core.start('job', { input: {} })),
      token: (await core.createToken('c17')).token_type,
    };
    console.log(JSON.stringify(outcome));
  }
}
Inject(AgentCoreService)(Job, undefined, 0);

const config = {
  workflows: [{ name: 'job', run: () => null }],
  agents: { clerk: { prompt: ({ endUser }) => `For ${endUser.private.brand}.`, memory: false } },
};
const imports = [
  AgentCoreModule.forRoot({ path: 'agent', config, env: JSON.parse(process.argv[2]) }),
  { module: class Jobs {}, providers: [Job] },
];
await (await NestFactory.createApplicationContext({ module: class Host {}, imports }, { logger: false })).close();
