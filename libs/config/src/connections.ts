import type { ConfigFile } from './config-schema.js';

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
