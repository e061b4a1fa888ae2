import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { VERSION } from '#config';
import { isObject } from '#core';
import { ToolRegistry } from '#tools';
import { stepSchemas } from './step-schemas.js';

const INTRODUCTION = `A self-hosted backend for tool-using agents.

1. Make an account with \`POST /auth/register\`, and enter its \`access_token\` as the bearer token.
2. Make a session with \`POST /sessions\`, naming an agent, or the tools that it may use.
3. Send it a message with \`POST /sessions/{id}/run\`, and open the \`stream_url\` that comes back.

Lists are paged by \`limit\` and a \`Link: rel="next"\` header. An unknown field or query parameter is 422. Every response has an \`X-Request-ID\`.`;

const TAGS = {
  Auth: 'Accounts and tokens.',
  People: 'Accounts and their roles, and the customers of your product.',
  Agents: 'The agents of the config file.',
  Sessions: 'A session is one conversation: with an agent, or with its own prompt and tools.',
  Runs: 'A run answers one message. Each of its steps is stored, and streams live.',
  Oversight: 'Runs, approvals and usage across sessions.',
  Tools: 'What an agent can call.',
  Memory: "A user's long-term memory, shared by their sessions.",
  'Chat API': 'A simpler layer over the same users, sessions and runs.',
  'OpenAI-compatible API': 'Any OpenAI client can talk to a session, as if it were a model.',
  Operations: 'For the operator.',
};

/** Gives the OpenAPI document for a base path. The routes are described on first use, and the tools' names each time. */
export function describeApi(app: INestApplication): (basePath: string) => OpenAPIObject {
  const builder = new DocumentBuilder()
    .setTitle('AgentCore')
    .setVersion(VERSION)
    .setDescription(INTRODUCTION)
    .addBearerAuth();
  for (const [name, description] of Object.entries(TAGS)) builder.addTag(name, description);

  let document: OpenAPIObject | undefined;
  let steps: Record<string, object> | undefined;
  return (basePath) => {
    steps ??= stepSchemas();
    document ??= openFreeObjects(SwaggerModule.createDocument(app, builder.build()));
    const ToolName = {
      type: 'string',
      enum: app
        .get(ToolRegistry)
        .all()
        .map(({ name }) => name),
    };
    const oauth2 = {
      type: 'oauth2' as const,
      description: 'The username is the email.',
      flows: { password: { tokenUrl: `${basePath}/auth/token`, scopes: {} } },
    };
    return {
      ...document,
      servers: basePath ? [{ url: basePath }] : [],
      components: {
        ...document.components,
        securitySchemes: { ...document.components?.securitySchemes, oauth2 },
        schemas: { ...document.components?.schemas, ...steps, ToolName },
      },
    };
  };
}

/** Generators of types read an object with no declared properties as one that must be empty. */
function openFreeObjects(document: OpenAPIObject): OpenAPIObject {
  const open = (_: string, value: unknown): unknown =>
    isObject(value) && value.type === 'object' && !value.properties ? { additionalProperties: true, ...value } : value;
  return JSON.parse(JSON.stringify(document), open) as OpenAPIObject;
}
