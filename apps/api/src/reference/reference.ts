import { fileURLToPath } from 'node:url';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { SwaggerModule } from '@nestjs/swagger';
import type { Response } from 'express';
import { basePathOf } from '../http/base-path.js';
import { htmlPage } from '../http/html-page.js';
import { describeApi } from './openapi.js';

// The build puts Scalar's bundle here, beside the page.
const SCALAR_FOLDER = fileURLToPath(new URL('./scalar/', import.meta.url));

/** Swagger UI at `/docs` and Scalar at `/scalar`. Neither loads anything from outside. */
export function serveReference(app: NestExpressApplication): void {
  const describe = describeApi(app);
  const router = app.getHttpAdapter().getInstance();
  SwaggerModule.setup('docs', app, () => describe(''), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    patchDocumentOnRequest: (_, response) => describe(basePathOf(response as Response)),
    customSiteTitle: 'AgentCore API',
    customCss: '.swagger-ui .topbar { display: none }',
    // To stay signed in, it would keep the password in localStorage.
    swaggerOptions: { persistAuthorization: false, validatorUrl: null },
  });
  router.get('/scalar', htmlPage(SCALAR_FOLDER, '/scalar/'));
  app.useStaticAssets(SCALAR_FOLDER, { prefix: '/scalar/', index: false, redirect: false });
}
