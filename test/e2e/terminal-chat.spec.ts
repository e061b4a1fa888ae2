import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { newEmail, PASSWORD } from '../support/client.js';
import { agentcore, type CommandOptions } from '../support/command.js';
import { Gate } from '../support/gate.js';
import { freePort } from '../support/loopback.server.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user, sandbox } = server;

// Node cannot open a pseudo-terminal, so a pipe is marked as one. Readline still decodes the keys itself.
const AS_TERMINAL = '--import=data:text/javascript,process.stdin.isTTY=true;process.stdin.setRawMode=()=>process.stdin';
const CTRL_C = '\x03';
const CTRL_D = '\x04';
const sum = callTool('calculator', { expression: '17 * 23' }, { content: 'Let me see.' });
const remember = callTool('remember_fact', { fact: 'Tea\u202e, not coffee.' });

const chat = (args: string[], { settings, ...options }: CommandOptions = {}) =>
  agentcore(sandbox, ['chat', ...args], {
    ...options,
    settings: { AGENTCORE_URL: server.url, AGENTCORE_KEY: user.token, ...settings },
  });
const latestRun = async (session: string) => (await user.get(`/sessions/${session}`)).runs[0].id;

/** Starts it on a terminal. `see` waits for text that has not been seen yet, and `answer` then types. */
function openTerminal(args: string[], settings = {}) {
  let screen = '';
  let seen = 0;
  let type!: (keys: string) => void;
  let interrupt!: () => void;
  const exit = chat(args, {
    settings: { NODE_OPTIONS: AS_TERMINAL, ...settings },
    onStart: (given) => (interrupt = given),
    onOutput: (text) => (screen += text),
    // Unlike a terminal, a pipe that is left open keeps its reader alive.
    onKeyboard: (keyboard) => (type = (keys) => void (keys === CTRL_D ? keyboard.end(keys) : keyboard.write(keys))),
  });
  const see = async (text: string) => {
    await until(`"${text}"`, () => screen.includes(text, seen)).catch((error) => {
      throw new Error(`${error.message} The screen:\n${screen}`);
    });
    seen = screen.indexOf(text, seen) + text.length;
  };
  return { exit, see, type, interrupt, answer: (prompt: string, keys: string) => see(prompt).then(() => type(keys)) };
}

beforeAll(() => {
  const maths = { prompt: 'You do sums.', tools: ['calculator', 'remember_fact'], public: true };
  sandbox.writeConfigFile({
    agents: { maths },
    clientTools: { pick: { description: 'Pick a day.' } },
    tools: { remember_fact: { approval: true } },
  });
  return server.restart();
}, 120_000);

describe('one message', () => {
  test.each([
    ['-q', ['-q', 'Multiply.'], undefined],
    ['stdin', [], 'Multiply.\n'],
  ])('from %s puts the answer alone on stdout, and the calls on stderr', async (_, args, stdin) => {
    model.on('Multiply.', sum, say('A wrong start.', { cutAfter: 1 }), say('391.'));
    const { code, stdout, stderr } = await chat(args, { stdin });
    expect([code, stdout]).toEqual([0, '391.\n']);
    expect(stderr).toMatch(/This calls for calculator\.\n.*calculator {"expression":"17 \* 23"}\n.*calculator: 391\n/);
  });

  test.each([
    [2, httpError(401), '', /failed \(llm_rejected\)/],
    [3, callTool('ask_user', { question: 'Which city?' }), 'Which city?\n', /--session [\da-f-]{36}/],
    [4, remember, '', /remember_fact needs approval[^]*Tea\\u202e[^]*--session/],
  ])('exits with %i by how the run ended', async (code, reply, stdout, stderr) => {
    model.on('Go.', reply);
    expect(await chat(['-q', 'Go.'])).toEqual({ code, stdout, stderr: expect.stringMatching(stderr) });
  });

  test.each([
    ['Ctrl-C', 130],
    ['somebody else', 5],
  ])('is cancelled by %s', async (who, code) => {
    const [session, gate] = [await user.newSession(), new Gate()];
    model.on('Wait.', say('Never.', { pause: { gate } }));
    let interrupt!: () => void;
    const exit = chat(['--session', session, '-q', 'Wait.'], { onStart: (given) => (interrupt = given) });
    await gate.reached();
    if (who === 'Ctrl-C') interrupt();
    else await user.expect(204, 'delete', `/runs/${await latestRun(session)}`);
    expect(await exit).toMatchObject({ code, stdout: '' });
    await user.ended(await latestRun(session), 'cancelled');
  });

  test("can't drive the terminal", async () => {
    const hostile = '\x1b[2J\x1b]0;title\x07\x9b1m\r\b\u202e';
    model.on('Go.', callTool('calculator', { expression: hostile, thought: hostile }), say(`a${hostile}\n\tb 👩‍🚀`));
    const { stdout, stderr } = await chat(['-q', 'Go.']);
    expect(stdout).toBe('a]0;title1m\n\tb 👩‍🚀\n');
    expect(stderr.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test('registers, logs in, and enables the tools that are named', async () => {
    const email = newEmail();
    const script = model.on('Hi.', () => say('Hello.'));
    expect((await chat(['--register', '--email', email, '-q', 'Hi.'], { stdin: PASSWORD })).code).toBe(0);
    const settings = { AGENTCORE_PASSWORD: PASSWORD };
    expect((await chat(['--email', email, '--tools', 'calc*,web_search'], { stdin: 'Hi.', settings })).code).toBe(0);
    expect(script.requests[0]!.tools).toHaveLength(7);
    expect(script.requests[1]!.tools.map(({ name }) => name)).toEqual(['calculator', 'web_search', 'ask_user']);
  });

  test('goes to the agent that is named, from an account or an end user', async () => {
    model.on('Multiply.', sum, say('391.'));
    expect(await chat(['--agent', 'maths', '-q', 'Multiply.'])).toMatchObject({ code: 0, stdout: '391.\n' });
    expect((await user.get('/sessions'))[0].agent).toBe('maths');

    model.on('Go.', sum, remember);
    const settings = { AGENTCORE_KEY: (await server.newEndUser()).token };
    const { code, stderr } = await chat(['--agent', 'maths', '-q', 'Go.'], { settings });
    expect([code, stderr]).toEqual([4, expect.stringMatching(/→ calculator\n.*calculator: done\n.*approval of staff/)]);
  });

  test.each([
    [['--agent', 'nobody'], 'Hi.', /agent/],
    [['--key', 'hunter2'], 'Hi.', /token/],
    [['--key', 'hunter2\nx'], 'Hi.', /key has characters/],
    [['--key', ''], 'Hi.', /--key.*--email/],
    [['--email', 'nobody@example.com', '-q', 'Hi.'], 'hunter2', /password/],
    [['--email', 'nobody@example.com'], 'Hi.', /AGENTCORE_PASSWORD/],
    [['--url', 'http://me:hunter2@127.0.0.1:1'], 'Hi.', /--url must/],
    [['--session', '../tools'], 'Hi.', /No such session/],
    [['--tools', 'teapot'], 'Hi.', /unknown tool "teapot"/],
    [['--tools', 'tea*'], 'Hi.', /no tool matches/],
    [[], ' \n', /empty/],
  ])('with %j exits with 1 and one line', async (args, stdin, cause) => {
    const { code, stdout, stderr } = await chat(args, { stdin });
    expect([code, stdout, stderr]).toEqual([1, '', expect.stringMatching(/^agentcore: .*\n$/)]);
    expect(stderr).toMatch(cause);
    expect(stderr).not.toContain('hunter2');
  });

  test('says so if there is no server', async () => {
    const { code, stderr } = await chat(['--url', `http://127.0.0.1:${await freePort()}`, '-q', 'Hi.']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Can't reach .*ECONNREFUSED/)]);
  });

  test('loads none of the server', async () => {
    model.on('Hi.', say('Hello.'));
    const { code, stderr } = await chat(['-q', 'Hi.'], { settings: { NODE_DEBUG: 'esm' } });
    expect([code, stderr.includes('node_modules/commander'), stderr.includes('@nestjs')]).toEqual([0, true, false]);
  });
});

describe('on a terminal', () => {
  test("it picks up a run that a script left waiting for a client tool, and asks for that tool's result", async () => {
    const session = await user.newSession(['pick']);
    const script = model.on('Book it.', callTool('pick'), say('Booked.'));
    const left = await chat(['--session', session, '-q', 'Book it.']);
    expect([left.code, left.stderr]).toEqual([4, expect.stringMatching(/pick waits for your result[^]*--session/)]);
    const terminal = openTerminal(['--session', session]);
    await terminal.answer('The result of pick', 'Friday\r');
    await terminal.answer('\x1b[0J> ', CTRL_D);
    expect([(await terminal.exit).code, script.requests[1]!.toolResults]).toEqual([0, ['Friday']]);
  });

  test('it asks for approvals, takes no answer that was typed ahead, and goes on after Ctrl-C', async () => {
    const session = await user.newSession(['remember_fact']);
    const [before, during] = [new Gate(), new Gate()];
    const script = model.on('Note it.', { ...remember, pause: { gate: before } }, remember, say('Noted.'));
    model.on('Two\nlines.', say('Half of it.', { pieceLength: 4, pause: { gate: during, after: 1 } }));
    const terminal = openTerminal(['--session', session]);
    await terminal.answer('> ', 'Note it.\r');
    await before.reached();
    terminal.type('y\r');
    before.open();
    await terminal.answer('Approve?', 'n\r');
    await terminal.answer('Reason', 'Ask me again.\r');
    await terminal.answer('Approve?', 'y\r');
    // Not the reply, which is on stdout and so may reach the screen after the next prompt.
    await terminal.see('Remembered.');
    expect((await user.ended(await latestRun(session))).errors).toEqual(['denied', null]);
    expect(script.requests[1]!.toolResults[0]).toContain('Ask me again.');

    await terminal.answer('\x1b[0J> ', '\x1b[200~Two\rlines.\x1b[201~\r');
    await terminal.see('Half');
    terminal.interrupt();
    await terminal.answer('cancelled', CTRL_D);
    expect(await terminal.exit).toMatchObject({ code: 0, stdout: 'Noted.\nHalf\n' });
    await user.ended(await latestRun(session), 'cancelled');
  });

  test('it picks up a parked run, sees a decision made elsewhere, and cancels on Ctrl-C at the question', async () => {
    const session = await user.newSession(['remember_fact']);
    const runId = await user.submit(session, model.on('Note it.', remember, remember));
    const terminal = openTerminal([]);
    await terminal.answer("session's number", '1\r');
    await terminal.see('Approve?');
    const { call_id } = (await user.get(`/runs/${runId}/steps`)).at(-1).payload;
    await user.expect(204, 'post', `/runs/${runId}/approvals/${call_id}`, { approved: true });
    await terminal.see('no longer needs');
    await terminal.answer('Approve?', CTRL_C);
    await terminal.answer('cancelled', CTRL_D);
    expect((await terminal.exit).code).toBe(0);
    await user.ended(runId, 'cancelled');
  });

  test('it marks voided text, and repeats nothing after a lost connection', async () => {
    const sockets: Socket[] = [];
    const proxy = createServer((near) => {
      const far = connect(Number(new URL(server.url).port), '127.0.0.1');
      sockets.push(...[near, far].map((socket) => socket.on('error', () => undefined)));
      near.pipe(far).pipe(near);
    }).unref();
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const gate = new Gate();
    const wrong = say('Wrong start.', { pieceLength: 5, cutAfter: 1 });
    model.on('Go.', wrong, say('Right answer.', { pieceLength: 5, pause: { gate, after: 1 } }));
    const terminal = openTerminal([
      '--tools',
      '',
      '--url',
      `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    ]);
    await terminal.answer('> ', 'Go.\r');
    await terminal.see('Right');
    for (const socket of sockets) socket.destroy();
    await terminal.see('Trying again');
    gate.open();
    await terminal.answer('answer.', CTRL_D);
    expect(await terminal.exit).toEqual({
      code: 0,
      stdout: 'Wrong\nRight\n answer.\n',
      stderr: expect.stringContaining('text above is void'),
    });
    proxy.close();
  });
});
