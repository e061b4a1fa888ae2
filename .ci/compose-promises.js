// What docs/operations/docker.md promises of Compose. Run by check-compose.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [compose, project] = process.argv.slice(2);
const example = readFileSync(join(project, '.env.example'), 'utf8');

const MODES = { development: [], production: ['--file', 'docker-compose.yml'] };
const PROFILES = { test: ['tests'], monitoring: ['grafana', 'prometheus'] };
const ENV_FILES = {
  'no .env': { port: '8000', grace: '45s' },
  'only a key': {
    text: example.replace(/^OPENAI_API_KEY=$/m, 'OPENAI_API_KEY=sk-example'),
    key: 'sk-example',
    port: '8000',
    grace: '45s',
  },
  "the host's settings, saved on Windows": {
    text: `\ufeff${[
      'OPENAI_API_KEY="sk-example"',
      'API_PORT=9100',
      'TOOL_TIMEOUT=100.5',
      'NODE_ENV=test',
      'HOST=127.0.0.1',
      'PORT=5000',
      'WORKER_PORT=5001',
      'DATABASE_URL=postgres://me@localhost/mine',
      'REDIS_URL=redis://localhost',
      'DATA_DIR=/home/me/data',
    ].join('\r\n')}\r\n`,
    key: 'sk-example',
    port: '9100',
    grace: '1m55.5s',
  },
};

function resolveServices(args) {
  const options = { cwd: project, env: { HOME: project }, encoding: 'utf8' };
  const { status, stdout, stderr, error } = spawnSync(compose, [...args, 'config', '--format', 'json'], options);
  assert.equal(status, 0, error ?? stderr);
  assert.equal(stderr, '', 'Compose gave a warning');
  return JSON.parse(stdout).services;
}

function checkApp(name, app, mode, { key, grace }) {
  const { NODE_ENV, HOST, PORT, WORKER_PORT, DATABASE_URL, REDIS_URL, DATA_DIR, OPENAI_API_KEY } = app.environment;
  assert.deepEqual(
    [NODE_ENV, HOST, PORT, WORKER_PORT, new URL(DATABASE_URL).host, new URL(REDIS_URL).host, DATA_DIR, OPENAI_API_KEY],
    [mode, '0.0.0.0', '8000', name === 'worker' ? '8001' : '', 'db:5432', 'redis:6379', '/app/.data', key],
  );
  assert.equal(app.environment.ALLOW_REGISTRATION === 'true', mode === 'development');
  assert.equal(Boolean(app.environment.METRICS_TOKEN), mode === 'development');
  assert.equal(app.stop_grace_period, grace);
  assert.equal(app.build.target, mode === 'development' ? 'dev' : 'runtime');
  const mounts = Object.fromEntries(app.volumes.map((volume) => [volume.target, volume]));
  assert.ok(existsSync(mounts['/app/agentcore.json'].source));
  if (mode === 'production') return assert.deepEqual(Object.keys(mounts), ['/app/agentcore.json']);
  assert.ok(mounts['/app/apps'].read_only && mounts['/app/libs'].read_only);
  assert.equal(mounts['/app/.data'].source, join(project, '.data/compose/app'));
}

function check(mode, profiles, envFile) {
  const services = resolveServices([...MODES[mode], ...profiles.flatMap((name) => ['--profile', name])]);
  const { api, worker, db, redis, tests, prometheus, grafana } = services;
  assert.deepEqual(
    Object.keys(services).sort(),
    ['api', 'worker', 'db', 'redis', ...profiles.flatMap((name) => PROFILES[name])].sort(),
  );
  checkApp('api', api, mode, envFile);
  checkApp('worker', worker, mode, envFile);
  assert.deepEqual(
    api.ports.map(({ host_ip, published }) => [host_ip, published]),
    [[mode === 'development' ? '127.0.0.1' : undefined, envFile.port]],
  );
  for (const store of [db, redis]) {
    assert.equal(store.ports, undefined);
    assert.ok(store.volumes[0].source.startsWith(join(project, '.data/compose/')));
  }
  assert.match(redis.command.join(' '), /--appendonly yes/);
  if (tests) assert.deepEqual([tests.build.target, tests.environment], ['dev', undefined]);
  if (prometheus) assert.equal(prometheus.environment.METRICS_TOKEN, api.environment.METRICS_TOKEN ?? '');
  for (const { ports, volumes } of prometheus ? [prometheus, grafana] : []) {
    assert.equal(ports[0].host_ip, '127.0.0.1');
    for (const { type, source } of volumes) assert.ok(type !== 'bind' || existsSync(source), `${source} is missing`);
  }
}

for (const [name, envFile] of Object.entries(ENV_FILES)) {
  rmSync(join(project, '.env'), { force: true });
  if (envFile.text) writeFileSync(join(project, '.env'), envFile.text);
  for (const mode of Object.keys(MODES)) {
    for (const profiles of [[], ['test'], ['monitoring'], ['test', 'monitoring']]) {
      console.log(`${mode}, profiles [${profiles}], ${name}`);
      check(mode, profiles, envFile);
    }
  }
}
