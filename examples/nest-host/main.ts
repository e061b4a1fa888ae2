// A team's own Nest app, with AgentCore under /agent. Its guard and its routes stay its own.
import { type CanActivate, Controller, type ExecutionContext, Get, Injectable, Module } from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import { AgentCoreModule, Tool, type ToolContext, z } from 'agentcore';

@Injectable()
class Plans {
  private readonly byCustomer = new Map([['customer-17', 'gold']]);

  all(): string[] {
    return [...this.byCustomer.values()];
  }

  @Tool({ name: 'find_plan', description: "Find the customer's plan.", parameters: z.object({}), idempotent: true })
  find(_: object, { endUser }: ToolContext): string {
    return this.byCustomer.get(endUser?.id ?? '') ?? 'They have no plan.';
  }
}

@Controller('plans')
class PlansController {
  constructor(private readonly plans: Plans) {}

  @Get()
  list(): string[] {
    return this.plans.all();
  }
}

class KeyGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    return context.switchToHttp().getRequest<{ headers: Record<string, string> }>().headers['x-shop-key'] === 'example';
  }
}

@Module({
  imports: [
    AgentCoreModule.forRoot({
      path: '/agent',
      config: { agents: { support: { prompt: 'Help customers.', tools: ['find_plan'], public: true } } },
    }),
  ],
  controllers: [PlansController],
  providers: [Plans, { provide: APP_GUARD, useClass: KeyGuard }],
})
class AppModule {}

void NestFactory.create(AppModule).then((app) =>
  app.enableShutdownHooks().listen(process.env.PORT ?? 3000, '127.0.0.1'),
);
