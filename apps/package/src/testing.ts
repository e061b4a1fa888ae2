// What `agentcore/testing` exports. Each is a promise for good.
import { agentNameOf, type WrittenConfig } from '#config';
import { TestChat, type TestOptions } from '#evals';
import type { ScriptedReply } from '#llm';
import type { AgentCoreConfig } from './define.js';

export type { TestCall, TestChat, TestMessage, TestOptions, TestRun } from '#evals';
export type { ScriptedReply } from '#llm';

/** Opens a conversation with an agent of your config, or of the config file at a path. It needs no database, port or key, and holds nothing open. */
export function testAgent(
  config: AgentCoreConfig | string,
  agent: string,
  options: TestOptions = {},
): Promise<TestChat> {
  return TestChat.open(config as WrittenConfig | string, agent, options);
}

/** The same for a workflow, whose agents share the script. */
export function testWorkflow(
  config: AgentCoreConfig | string,
  name: string,
  options: TestOptions = {},
): Promise<Pick<TestChat, 'start' | 'decide'>> {
  return TestChat.open(config as WrittenConfig | string, agentNameOf(name), options);
}

/** The model answers. A value that is no string is sent as JSON, for an agent with an `outputSchema`. */
export function say(answer: string | object): ScriptedReply {
  return { text: typeof answer === 'string' ? answer : JSON.stringify(answer) };
}

/** The model calls a tool. `ask_user` with a `question` asks the user, and `agent__NAME` with a `message` asks a child. */
export function callTool(name: string, args: Record<string, unknown> = {}): ScriptedReply {
  return { calls: [{ name, arguments: args }] };
}
