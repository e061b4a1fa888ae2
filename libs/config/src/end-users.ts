import { z } from 'zod';
import { httpUrl } from './env.js';

/** Its name, or a dotted path. */
const claim = z.string().min(1);

/** The team's own sign-in, whose tokens speak for end users. */
export const endUsersSchema = z.strictObject({
  jwksUrl: httpUrl,
  issuer: z.string().min(1),
  audience: z.string().min(1),
  audienceClaim: claim.default('aud'),
  requiredClaims: z.record(claim, z.union([z.string(), z.number(), z.boolean()])).default({}),
  idClaim: claim.default('sub'),
  tenantClaim: claim.optional(),
  attributeClaims: z.array(claim).default([]),
  privateClaims: z.array(claim).default([]),
});
