import { fileURLToPath } from 'node:url';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { SwaggerModule } from '@nestjs/swagger';
import type { Response } from 'express';
import { basePathOf } from '../http/base-path.js';
import { htmlPage } from '../http/html-page.js';
import { describeApi } from './openapi.js';

// The build puts Scalar's bundle here, beside the page.
const SCALAR_FOLDER = fileURLToPath(new URL('./scalar/', import.meta.url));
const FORGET_SIGN_INS = 'forget-sign-ins.js';

/** Swagger UI at `/docs` and Scalar at `/scalar`. Neither loads anything from outside. */
export function serveReference(app: NestExpressApplication): void {
  const describe = describeApi(app);
  const router = app.getHttpAdapter().getInstance();
  // Swagger UI is at both `/docs` and `/docs/`, and names the script by a relative address.
  router.get([`/${FORGET_SIGN_INS}`, `/docs/${FORGET_SIGN_INS}`], (_, response) =>
    response.sendFile(FORGET_SIGN_INS, { root: fileURLToPath(new URL('.', import.meta.url)) }),
  );
  SwaggerModule.setup('docs', app, () => describe(''), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    patchDocumentOnRequest: (_, response) => describe(basePathOf(response as Response)),
    customSiteTitle: 'AgentCore API',
    customCss: '.swagger-ui .topbar { display: none }',
    customJs: FORGET_SIGN_INS,
    // To stay signed in, it would keep the password in localStorage.
    swaggerOptions: { persistAuthorization: false, validatorUrl: null },
  });
  router.get('/scalar', htmlPage(SCALAR_FOLDER, '/scalar/'));
  app.useStaticAssets(SCALAR_FOLDER, { prefix: '/scalar/', index: false, redirect: false });
}
