import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Caller, isOfTeam } from '#auth';
import { type AgentDefinition, Config, isHeldModelName, isListedIn } from '#config';
import { messageOf, notFound, StartError } from '#core';
import { ModelCatalog, Prices } from '#llm';
import { compileSchema, MEMORY_TOOLS, ToolRegistry } from '#tools';

type Problem = [key: keyof AgentDefinition, problem: string];

/** The agents of the config file. One that doesn't agree with this server's tools and models stops the start. */
@Injectable()
export class Agents implements OnModuleInit {
  constructor(
    private readonly config: Config,
    private readonly tools: ToolRegistry,
    private readonly models: ModelCatalog,
    private readonly prices: Prices,
  ) {}

  async onModuleInit(): Promise<void> {
    for (const agent of this.config.agents.values()) {
      const found = this.findToolProblem(agent) ?? (await this.findModelProblem(agent)) ?? findSchemaProblem(agent);
      if (!found) continue;
      const keys = ['agents', agent.name, found[0]];
      throw new StartError(`${this.config.placeOf(keys)}: ${keys.join('.')} ${found[1]}.`);
    }
  }

  list(caller: Caller): AgentDefinition[] {
    const offered = [...this.config.agents.values()].filter((agent) => agent.public || isOfTeam(caller));
    return offered.filter(({ name }) => caller.agents?.includes(name) ?? true);
  }

  get(caller: Caller, name: string): AgentDefinition {
    const agent = this.list(caller).find((offered) => offered.name === name);
    if (!agent) throw notFound('agent');
    return agent;
  }

  private findToolProblem({
    tools,
    agents,
    knowledge,
    memory,
    model,
    askUser,
    toolSearch,
    handoff,
    skills,
    scripts,
  }: AgentDefinition): Problem | undefined {
    const unknown = tools.find((name) => !this.tools.mayBeListed(name));
    if (unknown !== undefined) return ['tools', `has the unknown tool ${JSON.stringify(unknown)}`];
    const unknownBase = knowledge.find((name) => !Object.hasOwn(this.config.file.knowledge, name));
    if (unknownBase !== undefined) return ['knowledge', `has the unknown base ${JSON.stringify(unknownBase)}`];
    const memoryTool = memory ? undefined : tools.find((name) => MEMORY_TOOLS.includes(name));
    if (memoryTool) return ['tools', `can't have ${memoryTool} while memory is false`];
    const most = this.models.maxTools(model) - [askUser, handoff, skills, scripts].filter(Boolean).length;
    const known = this.tools.all().filter(({ name }) => isListedIn(tools, name));
    return !toolSearch && Math.max(tools.length, known.length) + agents.length + knowledge.length > most
      ? [
          'tools',
          `may have at most ${most} tools with an OpenAI model. Set "toolSearch": true, and it is offered only those that it finds`,
        ]
      : undefined;
  }

  private async findModelProblem(agent: AgentDefinition): Promise<Problem | undefined> {
    // The offline model stands in for any.
    if (this.config.isOffline) return undefined;
    const names = this.models.names();
    for (const key of ['model', 'utilityModel'] as const) {
      const name = agent[key];
      const isKnown = !name || names.includes(name) || isHeldModelName(name) || name === this.config.env.UTILITY_MODEL;
      if (!isKnown) return [key, `must be one of the configured ones: ${names.join(', ')}`];
    }
    return this.findPriceProblem(agent);
  }

  /** A budget in dollars pays for the agent's children too, and a model with no price would spend it unseen. */
  private async findPriceProblem(agent: AgentDefinition): Promise<Problem | undefined> {
    const key = (['dailyUsdPerUser', 'dailyUsd'] as const).find((budget) => agent[budget]);
    if (!key) return undefined;
    const paidFor = new Set([agent]);
    // A set's loop also visits what is added to it meanwhile.
    for (const { model, agents } of paidFor) {
      for (const child of agents) paidFor.add(this.config.agents.get(child)!);
      for (const name of this.models.ringFrom(model)) {
        if (await this.prices.isKnown(name)) continue;
        const cure = isHeldModelName(name) ? 'Move it to "models", and give it a price' : `Set models.${name}.price`;
        return [key, `needs a price for the model ${name}. ${cure}`];
      }
    }
    return undefined;
  }
}

function findSchemaProblem({ outputSchema }: AgentDefinition): Problem | undefined {
  try {
    if (outputSchema) compileSchema(outputSchema, 'the reply');
    return undefined;
  } catch (error) {
    return ['outputSchema', `is not a valid JSON Schema: ${messageOf(error)}`];
  }
}
