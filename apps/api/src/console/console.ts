import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { NestExpressApplication } from '@nestjs/platform-express';
import express, { Router } from 'express';
import helmet from 'helmet';
import { basePathOf } from '../http/base-path.js';
import { htmlPage } from '../http/html-page.js';

// Where the build puts Vite's output.
const FOLDER = fileURLToPath(new URL('../../../console/', import.meta.url));
const SELF = "'self'";
const NONE = "'none'";

// The console shows what models and tools wrote. Should any of it become markup, it can run nothing and reach nobody.
const strictPolicy = helmet.contentSecurityPolicy({
  useDefaults: false,
  directives: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
});

/** The console at `/console/`, where `/` leads. Each address under it is the one page, so that links survive a reload. */
export function serveConsole(app: NestExpressApplication): void {
  const router = Router({ strict: true });
  router.get(['/', '/console'], (_, response) => response.redirect(`${basePathOf(response)}/console/`));
  router.use('/console', strictPolicy);
  // An asset's name has its hash.
  const assets = express.static(join(FOLDER, 'assets'), { immutable: true, maxAge: '1y', redirect: false });
  router.use('/console/assets', assets);
  router.get(/^\/console\/(?!assets\/)/, htmlPage(FOLDER, '/console/'));
  app.use(router);
}
