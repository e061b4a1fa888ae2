import { z } from 'zod';
import { httpUrl } from './env.js';

/** A service at which tools act with their user's own credentials, or their tenant's. */
export const connectionSchema = z
  .strictObject({
    per: z.enum(['user', 'tenant']),
    authorizeUrl: httpUrl.optional(),
    tokenUrl: httpUrl.optional(),
    clientId: z.string().min(1).optional(),
    clientSecret: z.string().min(1).optional(),
    /** Where the secret goes in a request to `tokenUrl`. */
    clientAuth: z.enum(['post', 'basic']).default('post'),
    scopes: z.array(z.string().min(1)).optional(),
    returnUrl: httpUrl.optional(),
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
