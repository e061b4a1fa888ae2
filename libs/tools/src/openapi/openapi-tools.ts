import { type Config, httpUrl, type OpenApiConfig } from '#config';
import { messageOf, StartError } from '#core';
import type { Outbound } from '#outbound';
import type { Arguments } from '#runs';
import type { Log } from '#telemetry';
import { sendToolRequest } from '../http-tool.js';
import { lenientCheck } from '../mcp/parameters.js';
import { nameTools } from '../mcp/tool-names.js';
import type { ToolDefinition } from '../tool.types.js';
import { readDescription } from './description-file.js';
import { Namesakes } from './namesakes.js';
import { firstServer, listOperations, type Operation } from './operations.js';
import { type Api, readOperation, type ReadOperation } from './read-operation.js';
import type { Fields } from './references.js';
import { buildRequest } from './request.js';
import { Schemas } from './schemas.js';

type Refuse = (key: keyof OpenApiConfig, problem: string) => StartError;

/** The tools of one entry of the config's `openapi`. An operation that can't be one is logged and left out. */
export function defineOpenApiTools(
  name: string,
  declared: OpenApiConfig,
  config: Config,
  outbound: Outbound,
  log: Log,
): ToolDefinition[] {
  const refuse: Refuse = (key, problem) =>
    new StartError(`${config.placeOf(['openapi', name, key])}: openapi.${name}.${key}: ${problem}.`);
  const leaveOut = (operation: string, reason: string): void =>
    log.warn('An OpenAPI operation is left out', { openapi: name, operation, reason });

  const api = openApi(declared, refuse);
  const operations = listOperations(api.description, leaveOut);
  if (!operations.length) throw refuse('spec', `${declared.spec} has no operation that can be read`);
  // All are named, so that listing fewer renames none.
  const toolNames = nameOperations(name, operations);

  return chooseOperations(operations, declared.operations, refuse).flatMap((operation) => {
    try {
      const tool = defineTool(
        toolNames.get(operation) as string,
        readOperation(operation, api),
        declared.timeout,
        outbound,
      );
      return { ...tool, connection: declared.connection };
    } catch (error) {
      leaveOut(`${operation.id} (${operation.route})`, messageOf(error));
      return [];
    }
  });
}

function openApi(declared: OpenApiConfig, refuse: Refuse): Api {
  let description: Fields;
  try {
    description = readDescription(declared.spec);
  } catch (error) {
    throw refuse('spec', messageOf(error).replace(/\.$/, ''));
  }
  const { data: baseUrl } = httpUrl.safeParse(declared.baseUrl ?? firstServer(description.servers));
  if (!baseUrl) throw refuse('baseUrl', "it is needed, since the description's first server is no whole HTTP address");
  return { declared, description, schemas: new Schemas(description), baseUrl };
}

/** Operations that share an id are told apart by their routes, so that their order plays no part. */
function nameOperations(apiName: string, operations: Operation[]): Map<Operation, string> {
  const uses = new Map<string, number>();
  for (const { id } of operations) uses.set(id, (uses.get(id) ?? 0) + 1);
  const ownNameOf = ({ id, route }: Operation): string => (uses.get(id) === 1 ? id : `${id} ${route}`);
  const names = nameTools(apiName, operations.map(ownNameOf), () => false);
  return new Map(operations.map((operation) => [operation, names.get(ownNameOf(operation)) as string]));
}

function chooseOperations(operations: Operation[], listed: string[] | undefined, refuse: Refuse): Operation[] {
  if (!listed) return operations;
  const known = new Set(operations.flatMap(({ id, route }) => [id, route]));
  const missing = listed.filter((entry) => !known.has(entry));
  if (missing.length) throw refuse('operations', `the description has no operation ${missing.join(', ')}`);
  const wanted = new Set(listed);
  return operations.filter(({ id, route }) => wanted.has(id) || wanted.has(route));
}

function defineTool(
  name: string,
  { description, parameters, template }: ReadOperation,
  timeout: number | undefined,
  outbound: Outbound,
): ToolDefinition {
  const idempotent = template.method === 'GET' || template.method === 'HEAD';
  const checkSchema = lenientCheck(parameters);
  const findProblem = (args: Arguments): string | undefined => {
    const problem = checkSchema(args);
    if (problem !== undefined) return problem;
    try {
      buildRequest(template, args);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  const run: ToolDefinition['run'] = async (args, context) =>
    sendToolRequest(outbound, buildRequest(template, args), context);
  const whenBinding = (names: string[]): Partial<ToolDefinition> => {
    const namesakes = new Namesakes(names, template.parameters, parameters);
    return {
      parameters: namesakes.schema,
      unboundNamesake: namesakes.nested,
      withoutNamesakes: (args) => namesakes.removeFrom(args),
      findProblem: (args) => findProblem(namesakes.fillIn(args)),
      run: (args, context) => run(namesakes.fillIn(args), context),
    };
  };
  return { name, description, parameters, idempotent, timeout, findProblem, run, whenBinding };
}
