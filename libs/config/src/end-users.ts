import { z } from 'zod';
import { httpUrl } from './env.js';

/** Its name, or a dotted path. */
const claim = z.string().min(1);

/** The team's own sign-in, whose tokens speak for end users. */
export const endUsersSchema = z.strictObject({
  jwksUrl: httpUrl.describe('Where its public keys are.'),
  issuer: z.string().min(1).describe("What a token's `iss` must be."),
  audience: z.string().min(1).describe("What a token's audience must be."),
  audienceClaim: claim
    .default('aud')
    .describe("Where that stands. Cognito's access tokens have it in `client_id`, and Clerk's in `azp`."),
  requiredClaims: z
    .record(claim, z.union([z.string(), z.number(), z.boolean()]))
    .default({})
    .describe('Values that a token must have, such as `{"is_anonymous": false}` for Supabase.'),
  idClaim: claim.default('sub').describe("The end user's id."),
  tenantClaim: claim.optional().describe('Their tenant. A token without it is then refused.'),
  attributeClaims: z.array(claim).default([]).describe('They become attributes. Lists and objects are left out.'),
  privateClaims: z.array(claim).default([]).describe('They become `private`.'),
});
