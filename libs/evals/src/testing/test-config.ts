import { CodeDocument, type Config, loadConfig, readConfig, type Variables, type WrittenConfig } from '#config';
import type { ToolContext } from '#tools';

/** Takes the place of a tool's work. Its schema, its policies and the hooks still apply. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type StandIn = (args: any, context: ToolContext) => unknown;

/** No request can reach it, since the domain is reserved. */
const NOWHERE = 'https://unset.invalid';

/** Whatever the project's settings say, a test is no production, and sends no traces. */
const IN_EVERY_TEST = { NODE_ENV: 'test', OTEL_SDK_DISABLED: 'true' };

interface Terms {
  isScripted: boolean;
  standIns: Record<string, StandIn>;
  env?: Variables;
}

/** With a script, no variable of the config has to be set. */
export async function testConfigOf(
  given: WrittenConfig | string,
  { isScripted, standIns, env }: Terms,
): Promise<Config> {
  const { path, value } = typeof given === 'string' ? await readConfig(given) : { path: 'config', value: given };
  const written = value as WrittenConfig;
  // In the config, so that a stand-in gets what Zod makes of the arguments.
  const codeTools = written.codeTools?.map((tool) =>
    Object.hasOwn(standIns, tool.name) ? { ...tool, run: standIns[tool.name] } : tool,
  );
  const document = new CodeDocument(path, { ...written, codeTools, webhooks: undefined, endUsers: undefined });
  // Beside named models, CHAT_MODEL needs a provider.
  const provider = isScripted && written.models ? { OPENAI_BASE_URL: NOWHERE } : {};
  const variables = {
    LOG_LEVEL: 'silent',
    PUBLIC_URL: NOWHERE,
    ...provider,
    ...(env ?? process.env),
    ...IN_EVERY_TEST,
  };
  return loadConfig(variables, document, {
    hasHost: true,
    findsEnvFile: !env,
    whenUnset: isScripted ? NOWHERE : undefined,
  });
}
