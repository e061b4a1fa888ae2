import { applyDecorators } from '@nestjs/common';
import { ApiProperty, ApiPropertyOptional, ApiResponse } from '@nestjs/swagger';

export class ErrorBody {
  @ApiProperty({ example: 422 }) status!: number;
  @ApiProperty({ description: 'Stable, for programs.', example: 'invalid_request' }) code!: string;
  @ApiProperty({ example: 'message must be a text of 1 to 100000 characters.' }) message!: string;
  @ApiProperty({ example: '7d9f6b52-0c1e-4f0a-8f43-2a9c5e1b7d10' }) request_id!: string;
  @ApiPropertyOptional({
    description: 'For a 422, each field at fault.',
    oneOf: [{ type: 'array', items: { type: 'object' } }, { type: 'object' }],
    example: [{ field: 'message', message: 'message must be a text of 1 to 100000 characters' }],
  })
  details?: unknown;
}

export class ErrorDto {
  @ApiProperty() error!: ErrorBody;
}

const MEANINGS = {
  400: 'The request is unreadable.',
  401: 'The credentials are missing or wrong.',
  403: 'The token or the server does not allow this.',
  404: "The id is unknown, malformed or somebody else's.",
  409: 'The request conflicts with the current state.',
  413: 'The body is too large.',
  415: 'The file is of a kind that is not taken.',
  422: 'A field is invalid or unknown.',
  429: 'A limit was reached. See Retry-After.',
  502: 'The run failed.',
  503: 'A store is down.',
};

export function ApiErrors(...statuses: (keyof typeof MEANINGS)[]): MethodDecorator & ClassDecorator {
  return applyDecorators(
    ...statuses.map((status) => ApiResponse({ status, description: MEANINGS[status], type: ErrorDto })),
  );
}
