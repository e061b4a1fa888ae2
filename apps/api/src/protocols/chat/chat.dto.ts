import { ApiProperty } from '@nestjs/swagger';
import { AccountDto, PasswordForm, TokenDto } from '../../auth/auth.dto.js';
import { Id, Text } from '../../http/fields.js';
import { CitationDto } from '../../knowledge/knowledge.dto.js';
import { MessageDto } from '../../sessions/session.dto.js';
import { Messages, type SentMessage } from './decoder.js';

export class ChatAccountDto extends AccountDto {
  @ApiProperty() token!: TokenDto;
}

export class ChatLoginForm extends PasswordForm {
  @Text({ max: 1000, optional: true, example: 'ada@example.com' }) email?: string;
  @Text({ max: 1000, optional: true, example: 'ada@example.com', description: 'Another name for `email`.' })
  username?: string;
}

export class ChatSessionDto {
  @Id() session_id!: string;
  @ApiProperty({ example: 'Trip planning', description: 'Empty until it has a name or a title.' }) name!: string;
  @ApiProperty({ description: 'A session token.' }) token!: TokenDto;
}

export class NameForm {
  @Text({ max: 200, trim: true, example: 'Trip planning' }) name!: string;
}

export class ChatRequestDto {
  @Messages('Only the last user message is run: the session has its own history.') messages!: SentMessage[];
}

export class ChatMessagesDto {
  @ApiProperty({ type: [MessageDto] }) messages!: MessageDto[];
  @ApiProperty({ required: false, example: true, description: 'Only if the model was cut off in its reply.' })
  truncated?: boolean;
  @ApiProperty({ type: [CitationDto], required: false, description: 'Only if the reply has any.' })
  citations?: CitationDto[];
}

export class DoneDto {
  @ApiProperty({ example: 'Deleted.' }) message!: string;
}
