import { fileURLToPath } from 'node:url';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { Router } from 'express';

// Where the build puts Vite's output.
const FOLDER = fileURLToPath(new URL('../../../widget/', import.meta.url));

/** The script that a team's page loads. It is compressed by the build, since every visitor of theirs fetches it. */
export function serveWidget(app: NestExpressApplication): void {
  const router = Router({ strict: true });
  router.get('/widget.js', (request, response) => {
    const isCompressed = request.acceptsEncodings('gzip') === 'gzip';
    if (isCompressed) response.set('Content-Encoding', 'gzip');
    response.type('js').vary('Accept-Encoding').set('Cross-Origin-Resource-Policy', 'cross-origin');
    response.sendFile(isCompressed ? 'widget.js.gz' : 'widget.js', { root: FOLDER, maxAge: '5m' });
  });
  app.use(router);
}
