import { Config } from '#config';
import { StartError } from '#core';
import { FIND_TOOLS, READ_SKILL, RUN_CODE } from './builtin/names.js';
import { findPolicyProblem, trustedTools } from './tool-policy.js';
import type { ToolDefinition } from './tool.types.js';

/** Where a key of the config stands, and its path, as the start of an error's message. */
export function placeIn(config: Config, ...keys: string[]): string {
  return `${config.placeOf(keys)}: ${keys.join('.')}`;
}

/** Stops the start if a policy can't be kept. `mayExist` also knows the tools that a server has yet to list. */
export function checkPolicies(config: Config, tools: ToolDefinition[], mayExist: (name: string) => boolean): void {
  for (const tool of tools) {
    if (tool.connection && !Object.hasOwn(config.file.connections, tool.connection))
      throw new StartError(`The tool ${tool.name} has the connection ${tool.connection}, which is not in the config.`);
    const problem = findPolicyProblem(tool) ?? findUnknownSource(tool, mayExist);
    if (problem)
      throw new StartError(`${config.placeOf(keysOf(config, tool.name))}: for the tool ${tool.name}, ${problem}.`);
  }
  const stray = Object.keys(config.file.tools).find((name) => !mayExist(name));
  if (stray) throw new StartError(`${placeIn(config, 'tools', stray)} is not the name of a tool.`);
}

/** Only for an agent that has the feature, since a team may have had a tool of that name. */
export function checkBuiltInNames(config: Config): void {
  for (const { name, tools, toolSearch, skills, scripts } of config.agents.values()) {
    const builtIn = [toolSearch && FIND_TOOLS, skills && READ_SKILL, scripts && RUN_CODE];
    const taken = tools.find((tool) => builtIn.includes(tool));
    if (taken)
      throw new StartError(
        `${placeIn(config, 'agents', name, 'tools')} has ${taken}, which is the name of a built-in tool. Rename it.`,
      );
  }
}

/** A misspelt name would have the rule refuse every value from that source. */
function findUnknownSource(tool: ToolDefinition, mayExist: (name: string) => boolean): string | undefined {
  const unknown = trustedTools(tool).find((name) => !mayExist(name));
  return unknown && `sources lists ${JSON.stringify(unknown)}, which is neither a kind of source nor a tool`;
}

/** Where the config rules about a tool. */
function keysOf({ file: { tools, codeTools } }: Config, name: string): (string | number)[] {
  if (Object.hasOwn(tools, name)) return ['tools', name];
  const index = codeTools.findIndex((tool) => tool.name === name);
  return index < 0 ? ['httpTools', name] : ['codeTools', index];
}
