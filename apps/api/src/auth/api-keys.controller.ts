import { Body, Controller, Delete, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { ApiKeys, type Caller } from '#auth';
import { ApiErrors } from '../http/error.dto.js';
import { Id, NullableText, Text, Time } from '../http/fields.js';
import { NoContent } from '../http/no-content.js';
import { PageQuery, sendPage } from '../http/paging.js';
import { ApiToken, CurrentCaller } from './access.js';

export class NewApiKeyDto {
  @Text({ max: 200, trim: true, example: 'backend' }) name!: string;
}

export class ApiKeyDto extends NewApiKeyDto {
  @Id() id!: string;
  @NullableText('ac_012345', "The key's start. An earlier release's key may have none.")
  prefix!: string | null;
  @Time({ nullable: true, description: 'To the minute.' }) last_used_at!: Date | null;
  @Time() created_at!: Date;
}

export class CreatedApiKeyDto extends ApiKeyDto {
  @ApiProperty({ description: 'Shown only this once.', example: 'ac_0123…' }) key!: string;
}

@ApiTags('Auth')
@ApiToken()
@Controller('auth/api-keys')
export class ApiKeysController {
  constructor(private readonly keys: ApiKeys) {}

  @Post()
  @ApiOperation({ summary: 'Make an API key', description: 'It works as your bearer token until it is deleted.' })
  @ApiCreatedResponse({ type: CreatedApiKeyDto })
  @ApiErrors(422)
  create(@CurrentCaller() { userId }: Caller, @Body() { name }: NewApiKeyDto): Promise<CreatedApiKeyDto> {
    return this.keys.create(userId, name);
  }

  @Get()
  @ApiOperation({ summary: 'List API keys', description: 'Newest first.' })
  @ApiOkResponse({ type: [ApiKeyDto] })
  async list(
    @CurrentCaller() { userId }: Caller,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ApiKeyDto[]> {
    return sendPage(response, await this.keys.list(userId, page));
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Delete an API key' })
  @ApiErrors(404)
  delete(@CurrentCaller() { userId }: Caller, @Param('id') id: string): Promise<void> {
    return this.keys.delete(userId, id);
  }
}
