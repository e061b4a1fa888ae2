import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE } from '@nestjs/core';
import { AuthModule, ConnectionsModule } from '#auth';
import { SchedulesModule, WebhooksModule } from '#automation';
import { FilesModule } from '#files';
import { KnowledgeModule } from '#knowledge';
import { LlmModule } from '#llm';
import { MemoryModule } from '#memory';
import { RunsModule } from '#runs';
import { SessionsModule } from '#sessions';
import { ToolsModule } from '#tools';
import { AgentRuns } from './agents/agent-runs.js';
import { AgentRunsController } from './agents/agent-runs.controller.js';
import { AgentsController } from './agents/agents.controller.js';
import { VisitorsController } from './agents/visitors.controller.js';
import { AccessGuard } from './auth/access.guard.js';
import { ApiKeysController } from './auth/api-keys.controller.js';
import { AuthController } from './auth/auth.controller.js';
import { ConnectionsController } from './connections/connections.controller.js';
import { FilesController } from './files/files.controller.js';
import { HealthController } from './health.controller.js';
import { BodyGuard } from './http/bodies.js';
import { BodySlots } from './http/body-slots.js';
import { Drain } from './http/drain.js';
import { ErrorFilter } from './http/error.filter.js';
import { InputPipe } from './http/input.pipe.js';
import { QueryGuard } from './http/query.guard.js';
import { BasesController } from './knowledge/bases.controller.js';
import { KnowledgeController } from './knowledge/knowledge.controller.js';
import { RateLimitGuard } from './limits/rate-limit.guard.js';
import { RateLimits } from './limits/rate-limits.js';
import { MemoryController } from './memory/memory.controller.js';
import { ModelsController } from './models.controller.js';
import { GivenFiles } from './oversight/given-files.js';
import { OversightController } from './oversight/oversight.controller.js';
import { EndUserTokens } from './people/end-user-tokens.js';
import { EndUsersController } from './people/end-users.controller.js';
import { Exports } from './people/exports.js';
import { UsersController } from './people/users.controller.js';
import { AgUiController } from './protocols/ag-ui/ag-ui.controller.js';
import { AiSdkController } from './protocols/ai-sdk/ai-sdk.controller.js';
import { ChatAuthController } from './protocols/chat/chat-auth.controller.js';
import { ChatbotController } from './protocols/chat/chatbot.controller.js';
import { FileUrls } from './protocols/file-urls.js';
import { AgentTools } from './protocols/mcp/agent-tools.js';
import { McpController } from './protocols/mcp/mcp.controller.js';
import { NativeDecoder } from './protocols/native/decoder.js';
import { RunsController } from './protocols/native/runs.controller.js';
import { StreamController } from './protocols/native/stream.controller.js';
import { OpenAiDecoder } from './protocols/openai/decoder.js';
import { OpenAiController } from './protocols/openai/openai.controller.js';
import { TextReplies } from './protocols/text-replies.js';
import { UserContents } from './protocols/user-content.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { HandoffsController } from './sessions/handoffs.controller.js';
import { MessageLists } from './sessions/message-lists.js';
import { SessionEventsController } from './sessions/session-events.controller.js';
import { SessionsController } from './sessions/sessions.controller.js';
import { Backlog } from './telemetry/backlog.js';
import { TenantsController } from './tenants/tenants.controller.js';
import { ToolsController } from './tools/tools.controller.js';
import { WaitsController } from './waits/waits.controller.js';
import { DeliveriesController } from './webhooks/deliveries.controller.js';
import { WorkflowsController } from './workflows/workflows.controller.js';

@Module({
  imports: [
    AuthModule,
    ConnectionsModule,
    FilesModule,
    KnowledgeModule,
    LlmModule,
    MemoryModule,
    RunsModule,
    SchedulesModule,
    SessionsModule,
    ToolsModule,
    WebhooksModule,
  ],
  controllers: [
    AuthController,
    ApiKeysController,
    UsersController,
    EndUsersController,
    TenantsController,
    ConnectionsController,
    AgentsController,
    AgentRunsController,
    SessionsController,
    SessionEventsController,
    HandoffsController,
    VisitorsController,
    RunsController,
    StreamController,
    FilesController,
    WaitsController,
    OversightController,
    SchedulesController,
    WorkflowsController,
    DeliveriesController,
    ModelsController,
    ToolsController,
    MemoryController,
    AiSdkController,
    AgUiController,
    BasesController,
    KnowledgeController,
    ChatAuthController,
    ChatbotController,
    OpenAiController,
    McpController,
    HealthController,
  ],
  providers: [
    AgentRuns,
    AgentTools,
    Backlog,
    BodySlots,
    Drain,
    EndUserTokens,
    Exports,
    FileUrls,
    GivenFiles,
    MessageLists,
    NativeDecoder,
    OpenAiDecoder,
    RateLimits,
    TextReplies,
    UserContents,
    { provide: APP_FILTER, useClass: ErrorFilter },
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_GUARD, useClass: RateLimitGuard },
    { provide: APP_GUARD, useClass: QueryGuard },
    { provide: APP_GUARD, useClass: BodyGuard },
    { provide: APP_PIPE, useClass: InputPipe },
  ],
})
export class ApiModule {}
