import type { NestExpressApplication } from '@nestjs/platform-express';
import helmet from 'helmet';
import type { Env } from '#config';

const SELF = "'self'";

/** Security headers, and CORS for `ALLOWED_ORIGINS`. Tokens travel in a header, so no cookie is ever allowed. */
export function setBrowserPolicy(app: NestExpressApplication, { ALLOWED_ORIGINS }: Env): void {
  app.use(
    helmet({
      contentSecurityPolicy: {
        // Nothing from outside. No upgrade to HTTPS either, which would break a plain address on a private network.
        directives: { styleSrc: [SELF, "'unsafe-inline'"], fontSrc: [SELF, 'data:'], upgradeInsecureRequests: null },
      },
      // The console opens a provider's sign-in in a window, which must be able to answer.
      crossOriginOpenerPolicy: { policy: 'same-origin-allow-popups' },
      strictTransportSecurity: { includeSubDomains: false },
    }),
  );
  if (!ALLOWED_ORIGINS.length) return;
  const origin = ALLOWED_ORIGINS.includes('*') ? '*' : ALLOWED_ORIGINS;
  app.enableCors({ origin, exposedHeaders: ['X-Request-ID', 'Link', 'Retry-After'], maxAge: 600 });
}
