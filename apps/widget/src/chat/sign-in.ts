import { AgentCore, AgentCoreError } from 'agentcore/client';
import { Kept } from './kept.js';

export interface Address {
  serverUrl: string;
  agent: string;
  /** The team's own route. Without one, the user is a visitor. */
  tokenUrl?: string;
}

/** Where the widget's tokens come from. */
export class SignIn {
  /** Who the team's route last said that the user is, or '' for a visitor. Unset until it has answered. */
  userId?: string;
  private readonly visitor: Kept;

  constructor(private readonly address: Address) {
    this.visitor = new Kept('localStorage', 'visitor', address.serverUrl, address.agent);
    if (!address.tokenUrl) this.userId = '';
  }

  /** A visitor is made only for a first message, and not for each person who looks at a page. */
  get isKnown(): boolean {
    return Boolean(this.address.tokenUrl ?? this.visitor.get());
  }

  readonly token = (refused?: string): Promise<string> =>
    this.address.tokenUrl ? this.askTeam(this.address.tokenUrl) : this.asVisitor(refused);

  private async asVisitor(refused?: string): Promise<string> {
    const { serverUrl: url, agent } = this.address;
    const kept = this.visitor.get();
    if (kept && kept !== refused) return kept;
    const { access_token } = await new AgentCore({ url }).agents.createVisitor(agent);
    this.visitor.set(access_token);
    return access_token;
  }

  /** The route is given the token of the visitor that this user was, so that it can bring their chat along. */
  private async askTeam(tokenUrl: string): Promise<string> {
    const ask = (headers?: HeadersInit): Promise<Response> => fetch(tokenUrl, { headers, cache: 'no-store' });
    const visitor = this.visitor.get();
    let response = visitor ? await ask({ 'X-Visitor-Token': visitor }).catch(() => undefined) : undefined;
    // A visitor who has been erased must not keep a customer out.
    if (!response?.ok) response = await ask();
    if (!response.ok) {
      const status = response.status === 403 ? 401 : response.status;
      throw new AgentCoreError({ status, code: 'no_token', message: `${tokenUrl} answered ${response.status}.` });
    }
    const { access_token } = (await response.json()) as { access_token?: string };
    if (!access_token)
      throw new AgentCoreError({ status: 401, code: 'no_token', message: `${tokenUrl} gave no access_token.` });
    this.visitor.set('');
    this.userId = subjectOf(access_token);
    return access_token;
  }
}

function subjectOf(token: string): string | undefined {
  try {
    const claims = atob(token.split('.')[1]!.replaceAll('-', '+').replaceAll('_', '/'));
    return (JSON.parse(claims) as { sub?: string }).sub;
  } catch {
    return undefined;
  }
}
