import type {
  AgentCoreCalls,
  RunRequest,
  RunResult,
  Started,
  StartRequest,
  Token,
  TokenRequest,
} from './server.types.js';

/** What `AgentCoreModule` provides to every module of your app. */
export class AgentCoreService implements AgentCoreCalls {
  constructor(private readonly server: () => Promise<AgentCoreCalls>) {}

  /** Waits, through children and callbacks, until the run ends or needs a person. */
  async run<Output = unknown>(agent: string, request: RunRequest<Output>): Promise<RunResult<Output>> {
    return (await this.server()).run(agent, request);
  }

  /** Resolves once a workflow's run is stored. */
  async start(workflow: string, request?: StartRequest): Promise<Started> {
    return (await this.server()).start(workflow, request);
  }

  /** Makes or updates an end user, and gives a token for their browser. */
  async createToken(id: string, request?: TokenRequest): Promise<Token> {
    return (await this.server()).createToken(id, request);
  }
}
