import { createAgentCore } from 'agentcore';
import express from 'express';
import config from './agent.config.js';

const core = await createAgentCore({ config });

const server = express()
  .use('/agent', core.handler)
  .listen(Number(process.env.PORT ?? 3000), '127.0.0.1');

process.once('SIGTERM', () => void core.close().then(() => server.close()));
