import { Body, Controller, Delete, Get, Param, Put, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { invalidField } from '#core';
import { Files } from '#files';
import { Bases, DocumentIntake, Documents, KnowledgeSearch, MAX_ID_LENGTH } from '#knowledge';
import { ADMINS, Admits, ApiToken, CurrentCaller, STAFF } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { sendPage } from '../http/paging.js';
import { whileConnected } from '../http/while-connected.js';
import { TenantQuery } from '../tenants/tenant-field.js';
import { DocumentDto, DocumentsQuery, FoundPassageDto, NewDocumentDto, PassageQuery } from './knowledge.dto.js';

function checked(id: string): string {
  if (id.length <= MAX_ID_LENGTH && !id.includes('\0')) return id;
  throw invalidField('id', `id must be at most ${MAX_ID_LENGTH} characters, with no U+0000.`);
}

@ApiTags('Knowledge')
@ApiToken()
@ApiErrors(404, 422)
@Admits(ADMINS)
@Controller('knowledge/:base')
export class KnowledgeController {
  constructor(
    private readonly bases: Bases,
    private readonly documents: Documents,
    private readonly knowledge: KnowledgeSearch,
    private readonly files: Files,
    private readonly intake: DocumentIntake,
  ) {}

  @Put('documents/:id')
  @ApiOperation({ summary: 'Add or replace a document', description: 'Keywords find it at once, and vectors follow.' })
  @ApiOkResponse({ type: DocumentDto })
  async put(
    @CurrentCaller() caller: Caller,
    @Param('base') base: string,
    @Param('id') id: string,
    @Query() { tenant }: TenantQuery,
    @Body() { title, url, ...source }: NewDocumentDto,
  ): Promise<DocumentDto> {
    const key = this.bases.keyFor(caller, base, tenant);
    if (title === undefined && !source.file_id)
      throw invalidField('title', 'title is needed, unless file_id is given.');
    return this.intake.put(caller.userId, key, checked(id), await this.textOf(caller, source), { title, url });
  }

  @Get('documents')
  @Admits(STAFF)
  @ApiOperation({ summary: "List a base's documents", description: 'Newest first.' })
  @ApiOkResponse({ type: [DocumentDto] })
  async list(
    @CurrentCaller() caller: Caller,
    @Param('base') base: string,
    @Query() { id, tenant, ...page }: DocumentsQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<DocumentDto[]> {
    const key = this.bases.keyFor(caller, base, tenant);
    if (id === undefined) return sendPage(response, await this.documents.list(key, page));
    const document = await this.documents.find(key, checked(id));
    return document ? [document] : [];
  }

  @Delete('documents/:id')
  @NoContent()
  @ApiOperation({ summary: 'Delete a document' })
  delete(
    @CurrentCaller() caller: Caller,
    @Param('base') base: string,
    @Param('id') id: string,
    @Query() { tenant }: TenantQuery,
  ): Promise<void> {
    return this.documents.delete(this.bases.keyFor(caller, base, tenant), checked(id));
  }

  @Get('search')
  @Admits(STAFF)
  @ApiOperation({ summary: 'Search a base', description: 'As its agents do. Best first.' })
  @ApiOkResponse({ type: [FoundPassageDto] })
  search(
    @CurrentCaller() caller: Caller,
    @Param('base') base: string,
    @Query() { q, limit, tenant }: PassageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<FoundPassageDto[] | undefined> {
    const key = this.bases.keyFor(caller, base, tenant);
    return whileConnected(response, (signal) => this.knowledge.search(caller.userId, key, q, limit, signal));
  }

  private async textOf(caller: Caller, { text, file_id }: Pick<NewDocumentDto, 'text' | 'file_id'>): Promise<string> {
    if (text && !file_id) return text;
    if (text || !file_id) throw invalidField('text', 'A document needs text or file_id, and not both.');
    // Only their own, since an end user's file would then outlive their erasure.
    return this.files.wholeText(caller, file_id);
  }
}
