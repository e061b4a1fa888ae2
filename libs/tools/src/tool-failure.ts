import type { Outcome } from '#runs';

/** For a tool that can tell what became of its call. After any other error, the outcome is unknown. */
export class ToolFailure extends Error {
  /** What the service said, whole, since its secrets can be found only before it is cut. */
  readonly body?: string;
  /** The service's, if it answered with one. */
  readonly status?: number;

  constructor(
    readonly outcome: Outcome,
    message: string,
    options?: ErrorOptions & { body?: string; status?: number },
  ) {
    super(message, options);
    this.body = options?.body;
    this.status = options?.status;
  }
}

/** PostgreSQL was down, so nothing is known of the user's credential. `cause` is the database's error. */
export class CredentialOutage extends ToolFailure {
  constructor(cause: unknown) {
    super('none', "its credential can't be read just now.", { cause });
  }
}

/** The call has not acted, and can once its user has signed in at `url`. */
export class SignInNeeded extends Error {
  constructor(
    readonly connection: string,
    readonly url: string,
    readonly seconds: number,
  ) {
    super(`The user has to sign in to ${connection}.`);
  }
}
