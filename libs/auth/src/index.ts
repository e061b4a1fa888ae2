export { type Account, Accounts, MAX_PASSWORD_BYTES, MIN_PASSWORD_LENGTH, namesOf } from './accounts.js';
export { ApiKeys } from './api-keys.js';
export { AuthModule } from './auth.module.js';
export { Authenticator } from './authenticator.js';
export * from './caller.js';
export {
  type EndUser,
  type EndUserKey,
  EndUsers,
  isAttribute,
  isEndUserId,
  MAX_END_USER_ID_LENGTH,
  MAX_PROFILE_BYTES,
  type StoredEndUser,
} from './end-users.js';
export { Profiles } from './profiles.js';
export { isStorageFull, withinStorage } from './storage.js';
export { type Tenant, type TenantSettings, Tenants } from './tenants.js';
export { Tokens } from './tokens.js';
export { User } from './user.entity.js';
export { mayReach, ownScopeOf, type Purpose, reachOf, scopeSql, tenantFor, tenantWhere } from './reach.js';
export { withTenant } from './first-sight.js';
export { ConnectionsModule } from './connections/connections.module.js';
export { Credentials, KEY_CHANGED, type OAuthTokens, type Slot, type Stored } from './connections/credentials.js';
export { type Holder, Providers } from './connections/providers.js';
export { Renewals } from './connections/renewals.js';
export { type Return, SIGN_IN_SECONDS, SignIns } from './connections/sign-ins.js';
export { withoutTokens } from './connections/without-tokens.js';
