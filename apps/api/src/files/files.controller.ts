import { Controller, Delete, Get, Param, Post, Query, Req, Res } from '@nestjs/common';
import {
  ApiBody,
  ApiConsumes,
  ApiCreatedResponse,
  ApiOkResponse,
  ApiOperation,
  ApiQuery,
  ApiTags,
} from '@nestjs/swagger';
import type { Request, Response } from 'express';
import type { Caller } from '#auth';
import { Config } from '#config';
import { Files, FileStore, HTML } from '#files';
import { Admits, ApiToken, CurrentCaller, EVERY_CALLER } from '../auth/access.js';
import { TakesBody } from '../http/bodies.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { sendPage, PageQuery } from '../http/paging.js';
import { untilRead } from '../http/slow-readers.js';
import { whileConnected } from '../http/while-connected.js';
import { FileDto } from './file.dto.js';
import { readUpload } from './multipart.js';

const BINARY = { type: 'string', format: 'binary' };

@ApiTags('Files')
@ApiToken()
@Admits(EVERY_CALLER)
@Controller('files')
export class FilesController {
  constructor(
    private readonly files: Files,
    private readonly store: FileStore,
    private readonly config: Config,
  ) {}

  @Post()
  @TakesBody('upload')
  @ApiOperation({ summary: 'Upload a file', description: 'An image or a document, for the `attachments` of a run.' })
  @ApiConsumes('multipart/form-data')
  @ApiBody({ schema: { type: 'object', required: ['file'], properties: { file: BINARY } } })
  @ApiCreatedResponse({ type: FileDto })
  @ApiErrors(413, 415)
  upload(
    @CurrentCaller() caller: Caller,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ): Promise<FileDto | undefined> {
    return whileConnected(response, async (signal) =>
      this.files.upload(caller, await readUpload(request, this.config.env.MAX_FILE_MB), signal),
    );
  }

  @Get()
  @ApiOperation({ summary: 'List your files', description: 'Newest first.' })
  @ApiOkResponse({ type: [FileDto] })
  async list(
    @CurrentCaller() caller: Caller,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<FileDto[]> {
    return sendPage(response, await this.files.list(caller, page));
  }

  @Get(':id')
  @Admits(EVERY_CALLER, 'ticket')
  @ApiOperation({ summary: 'Download a file' })
  @ApiQuery({ name: 'ticket', required: false, description: 'In place of a token.' })
  @ApiOkResponse({ description: 'The bytes that were uploaded.', content: { '*/*': { schema: BINARY } } })
  @ApiErrors(404)
  async download(@CurrentCaller() caller: Caller, @Param('id') id: string, @Res() response: Response): Promise<void> {
    const file = await this.files.find(caller, id);
    await whileConnected(response, async (signal) => {
      for await (const chunk of this.store.chunks(caller.userId, file)) {
        // Not before the first chunk, so that a failure to read it is answered as any other.
        if (!response.headersSent) describeDownload(response, file);
        response.write(chunk);
        await untilRead(response, signal);
      }
      response.end();
    });
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Delete a file', description: 'Where it was attached, the model is told that it is gone.' })
  @ApiErrors(404)
  delete(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.files.delete(caller, id);
  }
}

/** No browser may render it as a page of ours, but an `<img>` on the team's own site may show it. */
function describeDownload(response: Response, { name, media_type, size }: FileDto): void {
  response
    .attachment(name)
    .setHeader('Content-Type', media_type === HTML ? 'application/octet-stream' : media_type)
    .setHeader('Content-Length', size)
    .setHeader('Content-Security-Policy', "sandbox; default-src 'none'")
    .setHeader('Cross-Origin-Resource-Policy', 'cross-origin')
    .setHeader('Cache-Control', 'private, no-store');
}
