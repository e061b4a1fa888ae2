// The config file's entry for an API whose operations become tools.
import { z } from 'zod';
import { httpUrl } from './env.js';
import { connection, headers, httpTimeout } from './outside-tools.js';

export const openApiSchema = z.strictObject({
  /** Written relative to the config file, and absolute once that is loaded. */
  spec: z
    .string()
    .min(1)
    .refine((path) => !/^https?:\/\//i.test(path), 'must be the path of a file. Download the description first')
    .describe('One local JSON or YAML file, relative to the config.'),
  baseUrl: httpUrl.optional().describe("By default the description's first server. It may have a query."),
  headers,
  connection,
  operations: z
    .array(z.string().min(1))
    .optional()
    .describe('Ids, or routes such as `GET /orders/{id}`. By default all.'),
  timeout: httpTimeout,
});

export type OpenApiConfig = z.output<typeof openApiSchema>;
