import { AgentCore } from 'agentcore/client';
import type { Express, Request } from 'express';

const admin = new AgentCore({ url: 'http://127.0.0.1:8000', token: process.env.AGENTCORE_KEY });

/** `userOf` is your own sign-in. */
export function addTokenRoute(app: Express, userOf: (request: Request) => { id: string; name: string } | null): void {
  app.get('/chat-token', async (request, response) => {
    const user = userOf(request);
    if (!user) return void response.sendStatus(401);
    const token = await admin.endUsers.createToken(user.id, {
      name: user.name,
      attributes: { plan: 'gold' },
      visitor_token: request.get('X-Visitor-Token'),
    });
    response.json(token);
  });
}
