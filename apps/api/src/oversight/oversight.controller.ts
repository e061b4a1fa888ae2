import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { agentNameOf } from '#config';
import { Approvals, RunLists, RunViews, type ShownStatus, Usage } from '#runs';
import { ToolRegistry } from '#tools';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller, CUSTOMERS, STAFF } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { sendPage } from '../http/paging.js';
import { GivenFileDto, GivenFiles } from './given-files.js';
import { ApprovalDto, ApprovalsQuery, ListedRunDto, RunsQuery, UsageDto, UsageQuery } from './oversight.dto.js';

/** The lists that reach across sessions. */
@ApiTags('Oversight')
@ApiToken()
@ApiErrors(422)
@Controller()
export class OversightController {
  constructor(
    private readonly runLists: RunLists,
    private readonly views: RunViews,
    private readonly approvals: Approvals,
    private readonly usage: Usage,
    private readonly tools: ToolRegistry,
    private readonly givenFiles: GivenFiles,
  ) {}

  @Get('runs')
  @ApiOperation({ summary: 'List runs', description: "Newest first: your own and, for staff, every agent's." })
  @ApiOkResponse({ type: [ListedRunDto] })
  async listRuns(
    @CurrentCaller() caller: Caller,
    @Query() { limit, cursor, include, workflow, ...filter }: RunsQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ShownStatus[]> {
    if (workflow) filter.agent = agentNameOf(workflow);
    const runs = sendPage(response, await this.runLists.list(caller, filter, { limit, cursor }));
    return runs.map(({ preview, awaiting, mode, ...run }) => ({
      ...this.views.status(caller, run),
      ...(include && { preview, awaiting, mode }),
    }));
  }

  @Get('runs/:id/attachments')
  @ApiOperation({ summary: "List a message's files", description: 'With how much of each its model was given.' })
  @ApiOkResponse({ type: [GivenFileDto] })
  @ApiErrors(404)
  listGivenFiles(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<GivenFileDto[]> {
    return this.givenFiles.of(caller, id);
  }

  @Get('approvals')
  @Admits(ACCOUNTS, CUSTOMERS)
  @ApiOperation({ summary: 'List approvals', description: 'The calls that you may decide.' })
  @ApiOkResponse({ type: [ApprovalDto] })
  async listApprovals(
    @CurrentCaller() caller: Caller,
    @Query() { limit, cursor, ...filter }: ApprovalsQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ApprovalDto[]> {
    return sendPage(response, await this.approvals.list(caller, filter, { limit, cursor }, this.tools.usersTools()));
  }

  @Get('usage')
  @Admits(STAFF)
  @ApiOperation({
    summary: "Sum up agents' usage",
    description: 'By whole UTC days. Days come newest first, and other keys in order.',
  })
  @ApiOkResponse({ type: [UsageDto] })
  async listUsage(
    @CurrentCaller() caller: Caller,
    @Query() { group_by, since, until, tenant, top, ...page }: UsageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<UsageDto[]> {
    if (top) return this.usage.top(caller, group_by, { since, until, tenant }, top, page.limit);
    return sendPage(response, await this.usage.list(caller, group_by, { since, until, tenant }, page));
  }
}
