import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { Config } from '#config';
import { Files } from '#files';
import type { Attachment } from '#runs';
import { basePathOf } from '../http/base-path.js';

export type UrlOf = (file: Attachment) => string;

/** Whole addresses that open with no header, since a chat page may be on another origin and puts them in `<img>`. */
@Injectable()
export class FileUrls {
  constructor(
    private readonly files: Files,
    private readonly config: Config,
  ) {}

  for(caller: Caller, response: Response): UrlOf {
    const { protocol, host } = response.req;
    const base = this.config.env.PUBLIC_URL ?? `${protocol}://${host}${basePathOf(response)}`;
    return (file) => base + this.files.pathOf(caller, file);
  }
}
