import { MAX_END_USER_ID_LENGTH } from '#auth';
import { Text } from '../http/fields.js';
import { PageQuery } from '../http/paging.js';

/** Names a tenant in a request. A tenant's own accounts need not, and can name no other. */
export function TenantField(description: string): PropertyDecorator {
  return Text({ max: MAX_END_USER_ID_LENGTH, optional: true, nullable: true, example: null, description });
}

export class TenantQuery {
  @TenantField('The tenant that it is in. By default your own, or none.') tenant?: string;
}

export class TenantPageQuery extends PageQuery {
  @TenantField("Only this tenant's.") tenant?: string;
}
