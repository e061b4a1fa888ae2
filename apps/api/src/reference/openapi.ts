import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { VERSION } from '#config';
import { ToolRegistry } from '#tools';

const INTRODUCTION = `A self-hosted backend for tool-using agents.

1. Make an account with \`POST /auth/register\`, and enter its \`access_token\` as the bearer token.
2. Make a session with \`POST /sessions\`, naming the tools that it may use.
3. Send it a message with \`POST /sessions/{id}/run\`, and open the \`stream_url\` that comes back.

Lists are paged by \`limit\` and a \`Link: rel="next"\` header. Every response has an \`X-Request-ID\`.`;

const TAGS = {
  Auth: 'Accounts and tokens.',
  Sessions: 'A session is one conversation, with its own prompt and tools.',
  Runs: 'A run answers one message. Each of its steps is stored, and streams live.',
  Tools: 'What an agent can call.',
  Memory: "A user's long-term memory, shared by their sessions.",
  'Chat API': 'A simpler layer over the same users, sessions and runs.',
  'OpenAI-compatible API': 'Any OpenAI client can talk to a session, as if it were a model.',
  Operations: 'For the operator.',
};

/** Gives the OpenAPI document. The routes are described on first use, and the tools' names each time. */
export function describeApi(app: INestApplication): () => OpenAPIObject {
  const builder = new DocumentBuilder()
    .setTitle('AgentCore')
    .setVersion(VERSION)
    .setDescription(INTRODUCTION)
    .addBearerAuth()
    .addOAuth2({
      type: 'oauth2',
      description: 'The username is the email.',
      flows: { password: { tokenUrl: '/auth/token', scopes: {} } },
    });
  for (const [name, description] of Object.entries(TAGS)) builder.addTag(name, description);

  let document: OpenAPIObject | undefined;
  return () => {
    document ??= SwaggerModule.createDocument(app, builder.build());
    const ToolName = {
      type: 'string',
      enum: app
        .get(ToolRegistry)
        .all()
        .map(({ name }) => name),
    };
    return {
      ...document,
      components: { ...document.components, schemas: { ...document.components?.schemas, ToolName } },
    };
  };
}
