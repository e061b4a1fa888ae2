// An MCP server over stdio, on the official SDK. It keeps notes in memory.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const notes: string[] = [];
const server = new McpServer({ name: 'notes', version: '1.0.0' });

server.registerTool('add_note', { description: 'Add a note.', inputSchema: { text: z.string() } }, ({ text }) => ({
  content: [{ type: 'text', text: `Added note ${notes.push(text)}.` }],
}));

server.registerTool('list_notes', { description: 'List the notes.', annotations: { readOnlyHint: true } }, () => ({
  content: [{ type: 'text', text: notes.join('\n') || 'There are no notes.' }],
}));

await server.connect(new StdioServerTransport());
