import { ApiProperty } from '@nestjs/swagger';
import { MAX_MEMORY_LENGTH, MAX_SEARCH_RESULTS } from '#memory';
import { Id, QueryWhole, Text, Time } from '../http/fields.js';

export class NewMemoryDto {
  @Text({ max: MAX_MEMORY_LENGTH, trim: true, example: 'Lives in Lima.' }) content!: string;
}

export class MemoryDto extends NewMemoryDto {
  @Id() id!: string;
  @ApiProperty({ type: String, format: 'uuid', nullable: true, example: null, description: 'The run that stored it.' })
  source_run_id!: string | null;
  @Time() created_at!: Date;
}

export class FoundMemoryDto extends MemoryDto {
  @ApiProperty({ example: 0.82, description: 'Comparable only within one search.' }) score!: number;
}

export class SearchQuery {
  @Text({ max: MAX_MEMORY_LENGTH, trim: true, example: 'Where do I live?' }) q!: string;
  @QueryWhole({ max: MAX_SEARCH_RESULTS, default: 5 }) limit: number = 5;
}
