import type { Attempt } from './model.port.js';
import type { JsonSchema } from './model.types.js';
import type { Allows } from './refusals.js';
import { portable } from './schema/portable.js';

export interface OptionalSettings {
  temperature?: number;
  topP?: number;
  maxOutputTokens?: number;
  outputSchema?: JsonSchema;
}

/** What every style sends if it is set, and the model has not refused it. */
export function optionalSettings({ settings, request }: Attempt, allows: Allows): OptionalSettings {
  const { temperature, topP, maxOutputTokens, reasoning } = settings;
  const { output, tools } = request;
  const schema = output && (!tools.length || output.isDue || allows('schema_with_tools')) ? output.schema : undefined;
  return {
    // Many models take these only while they do not reason.
    ...(temperature !== undefined && allows('temperature', [temperature, reasoning]) && { temperature }),
    ...(topP !== undefined && allows('top_p', [topP, reasoning]) && { topP }),
    ...(maxOutputTokens && allows('output_cap', maxOutputTokens) && { maxOutputTokens }),
    ...(schema && allows('output_schema', [schema, tools.length > 0]) && { outputSchema: portable(schema) }),
  };
}
