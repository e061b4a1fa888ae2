import { ApiProperty } from '@nestjs/swagger';
import type { StoredFile } from '#files';
import type { Attachment } from '#runs';
import { Id } from '../http/fields.js';

export class AttachmentDto implements Attachment {
  @Id() id!: string;
  @ApiProperty({ example: 'warranty.pdf' }) name!: string;
  @ApiProperty({ example: 'application/pdf', description: 'What the file was found to be.' }) media_type!: string;
}

export class FileDto extends AttachmentDto implements StoredFile {
  @ApiProperty({ example: 48_213, description: 'In bytes.' }) size!: number;
  @ApiProperty({
    example: ['page 2, scanned or with no text'],
    description: 'What the document holds that the model is not given.',
  })
  left_out!: string[];
}
