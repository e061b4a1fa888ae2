import { Anything, Text } from '../http/fields.js';
import { ProfileDto } from '../people/end-user.dto.js';
import { Context, MAX_MESSAGE_LENGTH, OutputSchema } from '../protocols/native/run.dto.js';
import { MAX_END_USER_ID_LENGTH } from '#auth';

export class NamedProfileDto extends ProfileDto {
  @Text({ max: MAX_END_USER_ID_LENGTH }) id!: string;
}

export class AgentRunDto {
  @Text({ max: MAX_MESSAGE_LENGTH, example: 'What is 17 * 23?' }) message!: string;

  @Anything('Only for admins. Whom the run is for: an id, or `{id, name?, attributes?, private?, tenant?}`.')
  end_user?: string | NamedProfileDto | null;

  @Context() context?: Record<string, unknown> | null;
  @OutputSchema() output_schema?: Record<string, unknown> | null;

  @Text({ max: 100, optional: true, nullable: true, example: null, description: 'By default a new one.' })
  session_id?: string | null;
}
