import { z } from 'zod';
import { httpUrl } from './env.js';

/** A service at which tools act with their user's own credentials, or their tenant's. */
export const connectionSchema = z
  .strictObject({
    per: z.enum(['user', 'tenant']).describe("Whose credential it is. A tenant's admin makes one for all its users."),
    authorizeUrl: httpUrl
      .optional()
      .describe("Where a user signs in, with any parameters of the provider's own. An MCP server says this itself."),
    tokenUrl: httpUrl.optional().describe('Where tokens are made and renewed.'),
    clientId: z.string().min(1).optional().describe("Your OAuth app's id."),
    clientSecret: z.string().min(1).optional().describe("Your OAuth app's secret."),
    clientAuth: z.enum(['post', 'basic']).default('post').describe('Where the secret goes in a request to `tokenUrl`.'),
    scopes: z.array(z.string().min(1)).optional().describe('What to ask the user for.'),
    returnUrl: httpUrl.optional().describe('A page of yours to come back to, in place of ours.'),
  })
  .refine(({ authorizeUrl, tokenUrl }) => tokenUrl ?? !authorizeUrl, {
    error: 'is needed with "authorizeUrl"',
    path: ['tokenUrl'],
  })
  .refine(({ tokenUrl, clientId }) => clientId ?? !tokenUrl, {
    error: 'is needed with "tokenUrl"',
    path: ['clientId'],
  });

export type ConnectionConfig = z.output<typeof connectionSchema>;
