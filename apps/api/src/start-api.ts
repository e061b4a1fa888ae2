import type { ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { Config } from '#config';
import { listen, type Service, startService } from '#platform';
import { Log } from '#telemetry';
import { ApiModule } from './api.module.js';
import { serveConsole } from './console/console.js';
import { readBodies } from './http/bodies.js';
import { setBrowserPolicy } from './http/browser-policy.js';
import { trackRequests } from './http/request-tracking.js';
import { routeStreamedCompletions } from './openai/openai.controller.js';
import { serveReference } from './reference/reference.js';

// Longer than the idle timeout of common load balancers, which would otherwise reuse a connection that we just closed.
const KEEP_ALIVE_MS = 75_000;

/** Serves the API. `imports` are further modules to run in the same process. */
export function startApi(config: Config, imports: ModuleMetadata['imports'] = []): Promise<Service & { url: string }> {
  return startService(config, [ApiModule, ...imports], async (root, created) => {
    const options = { logger: false as const, abortOnError: false, bodyParser: false, forceCloseConnections: true };
    const app = await NestFactory.create<NestExpressApplication>(root, options);
    created(app);
    const log = app.get(Log);
    app.disable('x-powered-by').disable('etag').set('trust proxy', config.env.TRUST_PROXY);
    app.use(trackRequests(app));
    setBrowserPolicy(app, config.env);
    app.use(readBodies(), routeStreamedCompletions);
    serveConsole(app);
    serveReference(app);
    await app.init();

    const server = app.getHttpServer();
    server.keepAliveTimeout = KEEP_ALIVE_MS;
    const url = await listen(server, config.env.HOST, config.env.PORT, 'PORT');
    log.info('The API is ready', { console: `${url}/console/`, url });
    return url;
  });
}
