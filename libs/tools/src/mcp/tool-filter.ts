import type { McpServerConfig } from '#config';

/** Whether the config file lets through the tool that its server calls `name`. */
export function isOffered(name: string, { includeTools = ['*'], excludeTools = [] }: McpServerConfig): boolean {
  const isIn = (names: string[]): boolean => names.includes('*') || names.includes(name);
  return isIn(includeTools) && !isIn(excludeTools);
}
