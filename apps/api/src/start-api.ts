import type { RequestListener } from 'node:http';
import type { NestExpressApplication } from '@nestjs/platform-express';
import express from 'express';
import type { Config } from '#config';
import { listen, type Service, type ServiceOptions, startService } from '#platform';
import { Log } from '#telemetry';
import { ApiModule } from './api.module.js';
import { serveConsole } from './console/console.js';
import { serveWidget } from './widget/widget.js';
import { findBasePath } from './http/base-path.js';
import { setBrowserPolicy } from './http/browser-policy.js';
import { Drain } from './http/drain.js';
import { trackRequests } from './http/request-tracking.js';
import { serveReference } from './reference/reference.js';

// Longer than the idle timeout of common load balancers, which would otherwise reuse a connection that we just closed.
const KEEP_ALIVE_MS = 75_000;

/** The API on its own port. */
export function startApi(config: Config, options: ServiceOptions = {}): Promise<Service & { url: string }> {
  return bootApi(config, options, async (app) => {
    const server = app.getHttpServer();
    server.keepAliveTimeout = KEEP_ALIVE_MS;
    const url = await listen(server, config.env.HOST, config.env.PORT, 'PORT');
    app.get(Log).info('The API is ready', { console: `${config.env.PUBLIC_URL ?? url}/console/`, url });
    return { url };
  });
}

/** The API as a request handler, for somebody else's server. */
export function embedApi(config: Config, options: ServiceOptions): Promise<Service & { handler: RequestListener }> {
  return bootApi(config, options, (app) => {
    const serve: RequestListener = app.getHttpAdapter().getInstance();
    // Not the Express app itself, which a host's Express would adopt, with its settings and error handlers.
    const handler: RequestListener = (request, response) => {
      uncover(request, express.request);
      uncover(response, express.response);
      serve(request, response);
    };
    return Promise.resolve({ handler });
  });
}

/** A host such as Next.js puts its own `query`, `json` and the like on these, where they would hide Express's. */
function uncover(target: object, prototype: object): void {
  for (const key of Object.getOwnPropertyNames(prototype)) Reflect.deleteProperty(target, key);
}

function bootApi<Extra extends object>(
  config: Config,
  options: ServiceOptions,
  expose: (app: NestExpressApplication) => Promise<Extra>,
): Promise<Service & Extra> {
  const imports = [ApiModule, ...(options.imports ?? [])];
  return startService(config, { ...options, imports }, async (factory, root, created) => {
    const appOptions = { abortOnError: false, bodyParser: false, forceCloseConnections: true };
    const app = await factory.create<NestExpressApplication>(root, appOptions);
    created(app);
    app.disable('x-powered-by').disable('etag').set('trust proxy', config.env.TRUST_PROXY);
    app.use(trackRequests(app), app.get(Drain).admit);
    setBrowserPolicy(app, config.env);
    app.use(findBasePath(config.env));
    serveConsole(app);
    serveWidget(app);
    serveReference(app);
    await app.init();
    return expose(app);
  });
}
