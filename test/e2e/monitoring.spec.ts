import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterEach, describe, expect, it } from '@jest/globals';
import { Child } from '../support/child.js';
import { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import { freePort } from '../support/loopback.server.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { CHAT_MODEL } from '../support/sandbox.js';
import { STORES_BIN } from '../support/stores/index.js';
import { useProcesses } from '../support/use-sandbox.js';

/** The folder with `prometheus`, and perhaps `promtool`: Debian's package has it, and conda-forge's does not. */
const { PROMETHEUS_BIN } = process.env;
const program = (name) => resolve(PROMETHEUS_BIN!, name);
const hasPromtool = PROMETHEUS_BIN && existsSync(program('promtool'));
const promtool = (args, input?) => execFileSync(program('promtool'), args, { input, encoding: 'utf8', stdio: 'pipe' });

(PROMETHEUS_BIN && STORES_BIN ? describe : describe.skip)('with a real Prometheus', () => {
  const { sandbox, spawn } = useProcesses();
  let prometheus: Child | undefined;
  afterEach(() => prometheus?.stop('SIGKILL'));

  function copyConfig() {
    const [file, tokenFile] = ['prometheus.yml', 'metrics-token'].map((name) => join(sandbox.folder, name));
    cpSync('docker/prometheus', sandbox.folder, { recursive: true });
    writeFileSync(tokenFile!, 'metrics-token-0123');
    writeFileSync(file!, readFileSync(file!, 'utf8').replaceAll('/tmp/metrics-token', tokenFile!));
    return file!;
  }

  /** Runs the shipped configuration, with these addresses and a shorter interval. */
  async function startPrometheus(api, worker) {
    const file = copyConfig();
    const config = readFileSync(file, 'utf8')
      .replace('api:8000', new URL(api.url).host)
      .replace(/dns_sd_configs.*/, `static_configs: [{ targets: ['${new URL(worker.url).host}'] }]`)
      .replaceAll('15s', '1s');
    writeFileSync(file, config);
    const address = `127.0.0.1:${await freePort()}`;
    const options = [`--config.file=${file}`, `--web.listen-address=${address}`];
    prometheus = new Child(program('prometheus'), options, { cwd: sandbox.folder });
    return async (query: string): Promise<number[]> => {
      const response = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`).catch(() => {});
      const body: Json = response?.ok && (await response.json());
      return body ? body.data.result.map(({ value }) => Number(value[1])) : [];
    };
  }

  (hasPromtool ? it : it.skip)('promtool accepts the configuration, and each alert fires on its fault alone', () => {
    expect(promtool(['check', 'config', copyConfig()])).toContain('6 rules found');
    expect(promtool(['test', 'rules', 'docker/prometheus/alerts.test.yml'])).toContain('SUCCESS');
  });

  it('both apps are scraped under load, and every query of the dashboard shows something', async () => {
    const settings = { FALLBACK_MODELS: 'spare', LLM_MAX_ATTEMPTS: '2' };
    const start = async (app) => (await spawn(app, settings)).healthy();
    const [api, first] = await Promise.all([start('api'), start('worker')]);
    const user = await new Client(api).register();
    await user.expect(201, 'post', '/memory', { content: 'Likes sums.' });
    const gate = new Gate();
    const held = sandbox.model.on('Wait.', () => say('Late.', { pause: { gate } }));
    await user.submit(await user.newSession(), held);
    await gate.reached();
    const worker = await start('worker');
    const ask = await startPrometheus(api, worker);
    await prometheus!.until('two targets', async () => (await ask('sum(up)'))[0] === 2);
    await first.stop();

    sandbox.model.otherwise = ({ prompt, body }) => {
      if (prompt === 'Fall back.' && body.model === CHAT_MODEL) return httpError(500);
      return body.messages.at(-1).role === 'tool' ? say('Two.') : callTool('calculator', { expression: '1 + 1' });
    };
    const { panels } = JSON.parse(readFileSync('docker/grafana/dashboards/agentcore.json', 'utf8'));
    const queries = panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));
    const empty = new Set<string>(queries);
    expect(empty.size).toBeGreaterThan(20);
    const load = ['Fall back.', ...Array<string>(7).fill('Add.')];
    await prometheus!
      .until('data for every query', async () => {
        await Promise.all(load.map(async (message) => user.run(await user.newSession(['calculator']), message)));
        for (const query of empty) {
          const values = await ask(query.replaceAll('$__rate_interval', '2m'));
          if (values.some((value) => value > 0)) empty.delete(query);
        }
        return empty.size === 0;
      })
      .finally(() => expect([...empty]).toEqual([]));

    for (const { url } of hasPromtool ? [api, worker] : [])
      promtool(['check', 'metrics'], await (await fetch(`${url}/metrics`)).text());
    const rules = readFileSync('docker/prometheus/alerts.yml', 'utf8');
    for (const [name] of rules.matchAll(/\b(http|llm|agent)_\w+/g))
      expect([name, await ask(name)]).not.toEqual([name, []]);
    gate.open();
  }, 240_000);
});
