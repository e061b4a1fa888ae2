// The config file's entry for an API whose operations become tools.
import { z } from 'zod';
import { httpUrl } from './env.js';
import { connection, headers, httpTimeout } from './outside-tools.js';

export const openApiSchema = z.strictObject({
  /** Written relative to the config file, and absolute once that is loaded. */
  spec: z
    .string()
    .min(1)
    .refine((path) => !/^https?:\/\//i.test(path), 'must be the path of a file. Download the description first'),
  baseUrl: httpUrl.optional(),
  headers,
  connection,
  operations: z.array(z.string().min(1)).optional(),
  timeout: httpTimeout,
});

export type OpenApiConfig = z.output<typeof openApiSchema>;
