import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiPropertyOptional, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, isOfTeam } from '#auth';
import type { AgentDefinition } from '#config';
import { ANSWER_MODES, type AnswerMode, GROUNDING_MODES, type GroundingMode } from '#runs';
import { Agents } from '#sessions';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller, CUSTOMERS } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { sendPage, sliceOf, WholeListQuery } from '../http/paging.js';

const OrNull = (type: typeof String | typeof Number | typeof Object): PropertyDecorator =>
  ApiPropertyOptional({ type, nullable: true, example: null });

/** Only the team's accounts get the optional fields. */
export class AgentDto {
  @ApiProperty({ example: 'support' }) name!: string;
  @ApiProperty({ example: 'Helps customers with their orders.' }) description!: string;
  @ApiProperty({ example: '9c1f0d5f2a41b7e3', description: 'A hash of the definition.' }) version!: string;
  @OrNull(String) prompt?: string | null;
  @ApiPropertyOptional({ type: [String], example: [], description: 'Its hooks, and `prompt` if that is a function.' })
  functions?: string[];
  @OrNull(String) model?: string | null;
  @OrNull(String) utility_model?: string | null;
  @ApiPropertyOptional() base_prompt?: boolean;
  @ApiPropertyOptional() ask_user?: boolean;
  @ApiPropertyOptional() thought?: boolean;
  @ApiPropertyOptional({ enum: GROUNDING_MODES }) grounding?: GroundingMode;
  @ApiPropertyOptional({ enum: ANSWER_MODES }) answers?: AnswerMode;
  @ApiPropertyOptional() memory?: boolean;
  @ApiPropertyOptional({ type: [String], example: ['find_order'] }) tools?: string[];
  @ApiPropertyOptional({ type: [String], example: [] }) agents?: string[];
  @ApiPropertyOptional({ type: [String], example: ['help'] }) knowledge?: string[];
  @ApiPropertyOptional() public?: boolean;
  @ApiPropertyOptional() handoff?: boolean;
  @ApiPropertyOptional() visitors?: boolean;
  @ApiPropertyOptional() accept_client_tools?: boolean;
  @OrNull(Number) max_iterations?: number | null;
  @OrNull(Number) max_tokens?: number | null;
  @OrNull(Object) output_schema?: object | null;
  @OrNull(Number) daily_tokens_per_user?: number | null;
  @OrNull(Number) daily_usd_per_user?: number | null;
}

class AgentsQuery extends WholeListQuery {}

function showAgent(caller: Caller, agent: AgentDefinition): AgentDto {
  const { name, description, version, prompt, model, grounding, memory, tools } = agent;
  if (!isOfTeam(caller)) return { name, description, version };
  return {
    name,
    description,
    version,
    prompt,
    functions: agent.functions ?? [],
    model,
    utility_model: agent.utilityModel ?? null,
    base_prompt: agent.basePrompt,
    ask_user: agent.askUser,
    thought: agent.thought,
    grounding,
    answers: agent.answers,
    memory,
    tools,
    agents: agent.agents,
    knowledge: agent.knowledge,
    public: agent.public,
    handoff: agent.handoff ?? false,
    visitors: agent.visitors ?? false,
    accept_client_tools: agent.acceptClientTools,
    max_iterations: agent.maxIterations ?? null,
    max_tokens: agent.maxTokens ?? null,
    output_schema: agent.outputSchema ?? null,
    daily_tokens_per_user: agent.dailyTokensPerUser ?? null,
    daily_usd_per_user: agent.dailyUsdPerUser ?? null,
  };
}

@ApiTags('Agents')
@ApiToken()
@Admits(ACCOUNTS, CUSTOMERS)
@Controller('agents')
export class AgentsController {
  constructor(private readonly agents: Agents) {}

  @Get()
  @ApiOperation({ summary: 'List agents', description: 'End users get the public ones, without their definitions.' })
  @ApiOkResponse({ type: [AgentDto] })
  @ApiErrors(422)
  list(
    @CurrentCaller() caller: Caller,
    @Query() page: AgentsQuery,
    @Res({ passthrough: true }) response: Response,
  ): AgentDto[] {
    return sendPage(response, sliceOf(this.agents.list(caller), page)).map((agent) => showAgent(caller, agent));
  }

  @Get(':name')
  @ApiOperation({ summary: 'Get an agent' })
  @ApiOkResponse({ type: AgentDto })
  @ApiErrors(404)
  get(@CurrentCaller() caller: Caller, @Param('name') name: string): AgentDto {
    return showAgent(caller, this.agents.get(caller, name));
  }
}
