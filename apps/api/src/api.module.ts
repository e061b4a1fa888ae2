import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE } from '@nestjs/core';
import { AuthModule } from '#auth';
import { MemoryModule } from '#memory';
import { RunsModule } from '#runs';
import { SessionsModule } from '#sessions';
import { ToolsModule } from '#tools';
import { AccessGuard } from './auth/access.guard.js';
import { AuthController } from './auth/auth.controller.js';
import { HealthController } from './health.controller.js';
import { ErrorFilter } from './http/error.filter.js';
import { InputPipe } from './http/input.pipe.js';
import { MemoryController } from './memory/memory.controller.js';
import { RunsController } from './runs/runs.controller.js';
import { StreamController } from './runs/stream.controller.js';
import { SessionsController } from './sessions/sessions.controller.js';
import { ToolsController } from './tools/tools.controller.js';

@Module({
  imports: [AuthModule, MemoryModule, RunsModule, SessionsModule, ToolsModule],
  controllers: [
    AuthController,
    SessionsController,
    RunsController,
    StreamController,
    ToolsController,
    MemoryController,
    HealthController,
  ],
  providers: [
    { provide: APP_FILTER, useClass: ErrorFilter },
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_PIPE, useClass: InputPipe },
  ],
})
export class ApiModule {}
