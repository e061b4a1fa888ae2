import { ApiProperty } from '@nestjs/swagger';
import {
  type FoundPassage,
  isDocumentUrl,
  type KnowledgeDocument,
  MAX_ID_LENGTH,
  MAX_PASSAGES_FOUND,
  MAX_QUERY_LENGTH,
  MAX_TITLE_LENGTH,
  MAX_URL_LENGTH,
} from '#knowledge';
import type { Citation } from '#runs';
import { Field, NullableText, QueryWhole, Satisfies, Text, Time } from '../http/fields.js';
import { TenantPageQuery, TenantQuery } from '../tenants/tenant-field.js';

const URL_EXAMPLE = 'https://example.com/returns';

export class NewDocumentDto {
  @Text({
    max: MAX_TITLE_LENGTH,
    optional: true,
    trim: true,
    example: 'Returns',
    description:
      'A `text` needs one. A file without one gets the title and link of its front matter, or else keeps those of the document that it replaces.',
  })
  title?: string;

  @Field(
    { optional: true, nullable: true, example: URL_EXAMPLE },
    { type: String, maxLength: MAX_URL_LENGTH },
    Satisfies(
      'url',
      isDocumentUrl,
      `url must start with http://, https:// or /, and have at most ${MAX_URL_LENGTH} characters`,
    ),
  )
  url?: string | null;

  @Text({ max: 1_000_000, optional: true, trim: true, example: 'Returns are free within 90 days.' }) text?: string;
  @Text({ max: 36, optional: true, description: 'In place of `text`: a document from `POST /files`.' })
  file_id?: string;
}

export class DocumentDto implements KnowledgeDocument {
  @ApiProperty({ example: 'returns' }) id!: string;
  @ApiProperty({ example: 'Returns' }) title!: string;
  @NullableText(URL_EXAMPLE) url!: string | null;
  @ApiProperty({ example: '9c1f0d5f2a41b7e39c1f0d5f2a41b7e3', description: 'Changes with the document.' })
  version!: string;
  @ApiProperty({ example: 3, description: 'How many it was cut into.' }) passages!: number;
  @Time() updated_at!: Date;
}

export class DocumentsQuery extends TenantPageQuery {
  @Text({ max: MAX_ID_LENGTH, optional: true, description: 'Only the document with this id, if there is one.' })
  id?: string;
}

export class PassageQuery extends TenantQuery {
  @Text({ max: MAX_QUERY_LENGTH, trim: true, example: 'Can I send it back?' }) q!: string;
  @QueryWhole({ max: MAX_PASSAGES_FOUND, default: 5 }) limit: number = 5;
}

class OriginDto {
  @ApiProperty({ example: 'returns' }) document_id!: string;
  @ApiProperty({ example: 'Returns' }) title!: string;
  @NullableText(URL_EXAMPLE) url!: string | null;
}

export class FoundPassageDto extends OriginDto implements FoundPassage {
  @ApiProperty({ example: 'Returns are free within 90 days.' }) text!: string;
  @ApiProperty({ example: 0.82, description: 'Comparable only within one search.' }) score!: number;
}

export class CitationDto extends OriginDto implements Citation {
  @ApiProperty({ example: 'kqmzbt', description: 'The answer has it in square brackets.' }) ref!: string;
}
