import { fileURLToPath } from 'node:url';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { SwaggerModule } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import { describeApi } from './openapi.js';

// The build puts Scalar's bundle here, beside the page.
const SCALAR_FOLDER = fileURLToPath(new URL('./scalar/', import.meta.url));

/** Swagger UI at `/docs` and Scalar at `/scalar`. Neither loads anything from outside. */
export function serveReference(app: NestExpressApplication): void {
  const describe = describeApi(app);
  SwaggerModule.setup('docs', app, describe, {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    patchDocumentOnRequest: describe,
    customSiteTitle: 'AgentCore API',
    customCss: '.swagger-ui .topbar { display: none }',
    swaggerOptions: { persistAuthorization: true, validatorUrl: null },
  });
  const router = app.getHttpAdapter().getInstance();
  router.get('/scalar', (_: Request, response: Response) => response.sendFile('index.html', { root: SCALAR_FOLDER }));
  app.useStaticAssets(SCALAR_FOLDER, { prefix: '/scalar/', index: false, redirect: false });
}
