import { Injectable } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import type { Caller } from '#auth';
import { Config } from '#config';
import { AttachedContents } from '#files';
import { RunReader, specOfRun, Specs } from '#runs';
import { AttachmentDto } from '../files/file.dto.js';

export class GivenFileDto extends AttachmentDto {
  @ApiProperty({ example: false, description: 'Whether the model was given only the start of the document.' })
  is_cut!: boolean;
  @ApiProperty({ example: ['pictures'], description: 'What else it holds that the model was not given.' })
  left_out!: string[];
}

/** Says how much of a message's files its model was given, by reading them as its run did. */
@Injectable()
export class GivenFiles {
  constructor(
    private readonly reader: RunReader,
    private readonly contents: AttachedContents,
    private readonly specs: Specs,
    private readonly config: Config,
  ) {}

  async of(caller: Caller, runId: string): Promise<GivenFileDto[]> {
    const { id, user_id, spec_id, options } = await this.reader.find(caller, runId, 'options');
    const { attachments = [] } = options;
    const spec = await this.specs.find(spec_id);
    const choice = spec ? specOfRun(spec, options, await this.reader.listSteps(id), Infinity) : {};
    const { contextTokens } = this.config.settingsOf(choice);
    const contents = await this.reader.inTurn(caller.userId, () =>
      this.contents.load(user_id, [attachments], { contextTokens, withImages: false }),
    );
    return attachments.map((file) => {
      const content = contents.get(file);
      const document = content?.kind === 'document' ? content : undefined;
      return { ...file, is_cut: document?.size !== undefined, left_out: document?.leftOut ?? [] };
    });
  }
}
