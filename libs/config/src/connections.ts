import { z } from 'zod';
import type { ConfigFile } from './config-schema.js';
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

/** The address of the MCP server that tells where this connection's users sign in, unless the config does. */
export function discoveredAt({ connections, mcpServers }: ConfigFile, name: string): string | undefined {
  if (connections[name]?.tokenUrl) return undefined;
  return Object.values(mcpServers).flatMap((server) =>
    'url' in server && server.connection === name ? server.url : [],
  )[0];
}

/** The keys of each `connection` that names none. */
export function unknownConnections(file: ConfigFile): (string | number)[][] {
  return (['codeTools', 'httpTools', 'openapi', 'mcpServers'] as const).flatMap((section) =>
    Object.entries<object>(file[section]).flatMap(([name, entry]) => {
      const { connection } = entry as { connection?: string };
      const isKnown = connection === undefined || Object.hasOwn(file.connections, connection);
      return isKnown ? [] : [[section, section === 'codeTools' ? Number(name) : name, 'connection']];
    }),
  );
}
