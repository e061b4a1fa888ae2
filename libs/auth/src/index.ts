export { type Account, Accounts, MAX_PASSWORD_BYTES, MIN_PASSWORD_LENGTH } from './accounts.js';
export { ApiKeys } from './api-keys.js';
export { AuthModule } from './auth.module.js';
export { Authenticator } from './authenticator.js';
export * from './caller.js';
export { type IssuedToken, Tokens } from './tokens.js';
export { User } from './user.entity.js';
