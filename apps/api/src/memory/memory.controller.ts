import { Body, Controller, Delete, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, isCustomer } from '#auth';
import { Config } from '#config';
import { Memories, type MemoryReader, MemorySearch, UnreadMessages } from '#memory';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { PageQuery, sendPage } from '../http/paging.js';
import { FoundMemoryDto, MemoryDto, NewMemoryDto, SearchQuery } from './memory.dto.js';

const readerOf = (caller: Caller): MemoryReader => ({ userId: caller.userId, seesPrivate: !isCustomer(caller) });

@ApiTags('Memory')
@ApiToken()
@Admits(ACCOUNTS, 'end_user')
@Controller('memory')
export class MemoryController {
  constructor(
    private readonly memories: Memories,
    private readonly memorySearch: MemorySearch,
    private readonly unread: UnreadMessages,
    private readonly config: Config,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Store a memory', description: 'The same text again gives the same id.' })
  @ApiCreatedResponse({ type: MemoryDto })
  @ApiErrors(413, 422)
  async add(@CurrentCaller() { userId }: Caller, @Body() { content }: NewMemoryDto): Promise<MemoryDto> {
    return this.memories.add(userId, await this.config.redaction.text(content));
  }

  @Get()
  @ApiOperation({ summary: 'List memories', description: 'Newest first.' })
  @ApiOkResponse({ type: [MemoryDto] })
  async list(
    @CurrentCaller() caller: Caller,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<MemoryDto[]> {
    await this.unread.catchUp(caller.userId);
    return sendPage(response, await this.memories.list(readerOf(caller), page));
  }

  @Get('search')
  @ApiOperation({ summary: 'Search memories', description: 'By meaning and by keywords, best first.' })
  @ApiOkResponse({ type: [FoundMemoryDto] })
  @ApiErrors(422)
  async search(@CurrentCaller() caller: Caller, @Query() { q, limit }: SearchQuery): Promise<FoundMemoryDto[]> {
    await this.unread.catchUp(caller.userId);
    return this.memorySearch.search(readerOf(caller), await this.config.redaction.text(q), limit);
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Delete a memory' })
  @ApiErrors(404)
  delete(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.memories.delete(readerOf(caller), id);
  }
}
