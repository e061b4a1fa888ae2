import { Injectable } from '@nestjs/common';
import {
  Credentials,
  type Holder,
  type OAuthTokens,
  Providers,
  Renewals,
  SIGN_IN_SECONDS,
  SignIns,
  type Slot,
  type Stored,
  withoutTokens,
} from '#auth';
import { ignoreRefusal, messageOf, Refusal } from '#core';
import { isOutage } from '#database';
import { CredentialOutage, SignInNeeded, ToolFailure } from './tool-failure.js';
import { ACCEPTED, type ToolContext, type ToolDefinition } from './tool.types.js';

/** So that a token does not expire on its way. */
const RENEW_BEFORE_MS = 10_000;

type User = Holder & { signal: AbortSignal };

/** Work with a token. `hide` blanks every token that it has been given, and those that came with them. */
type Work<Result> = (accessToken: string, hide: (text: string) => string) => Promise<Result>;

/** Makes calls with their user's own credential, and keeps that out of all that they give back. */
@Injectable()
export class ConnectedCalls {
  constructor(
    private readonly credentials: Credentials,
    private readonly providers: Providers,
    private readonly renewals: Renewals,
    private readonly signIns: SignIns,
  ) {}

  async isConnected(connection: string, holder: Holder): Promise<boolean> {
    const slot = await Promise.resolve()
      .then(() => this.providers.slotOf(connection, holder))
      .catch(ignoreRefusal);
    return slot !== undefined && this.credentials.has(slot);
  }

  /** Rejects with SignInNeeded, or with a ToolFailure that holds no token. */
  async use<Result>(connection: string, user: User, work: Work<Result>, mayRepeat = true): Promise<Result> {
    const seen: OAuthTokens[] = [];
    const hide = (text: string): string => withoutTokens(text, seen);
    const slot = this.providers.slotOf(connection, user);
    let stored = slot && (await beforeActing(this.fresh(slot, user.signal)));
    for (let isSecondTry = false; slot && stored; isSecondTry = true) {
      seen.push(stored.secret);
      user.signal.throwIfAborted();
      try {
        return await work(stored.secret.accessToken, hide);
      } catch (error) {
        const failure = asFailure(error, hide);
        if (failure.status !== 401 || isSecondTry) throw failure;
        const renewal: Promise<Stored | undefined> = beforeActing(this.renewals.renew(slot, stored, user.signal));
        if (!mayRepeat && failure.outcome !== 'none') {
          // The renewal's own failure would say that the call has not acted.
          await Promise.allSettled([renewal]);
          throw failure;
        }
        const renewed = await renewal;
        if (renewed === stored) return this.replace(connection, user, stored, failure);
        stored = renewed;
      }
    }
    throw await this.signInNeeded(connection, user);
  }

  /** Or the failure to give in its place. It rejects only with a CredentialOutage. */
  private signInNeeded(connection: string, { userId }: Holder): Promise<SignInNeeded | ToolFailure> {
    return beforeActing(this.signIns.start(connection, userId)).then(
      (url) => new SignInNeeded(connection, url, SIGN_IN_SECONDS),
      (failure: Error) => {
        if (failure instanceof CredentialOutage) throw failure;
        return new ToolFailure('none', `${connection} is not connected. ${failure.message}`);
      },
    );
  }

  /** A token that has no renewal is kept, unless its user can get another. */
  private async replace(connection: string, user: User, stored: Stored, failure: ToolFailure): Promise<never> {
    const needed = await this.signInNeeded(connection, user);
    if (needed instanceof ToolFailure) throw failure;
    await beforeActing(this.credentials.discard(stored));
    throw needed;
  }

  private async fresh(slot: Slot, signal: AbortSignal): Promise<Stored | undefined> {
    const stored = await this.credentials.find(slot);
    const left = (stored?.secret.expiresAt ?? Infinity) - Date.now();
    if (!stored || left > RENEW_BEFORE_MS) return stored;
    return this.renewals.renew(slot, stored, signal).catch((error: unknown) => {
      if (left <= 0) throw error;
      return stored;
    });
  }
}

/** The same tool, with its user's `accessToken`. */
export function withCredential(tool: ToolDefinition, calls: Pick<ConnectedCalls, 'use'>): ToolDefinition {
  const { connection, run } = tool;
  if (!connection || !run) return tool;
  return {
    ...tool,
    run: (args, context) => {
      const work: Work<string | typeof ACCEPTED> = async (accessToken, hide) => {
        const result = await run(args, { ...context, ...hidingOutput(context, hide), accessToken });
        return result === ACCEPTED ? result : hide(result);
      };
      // A tool in code may have acted before the request that was refused.
      return calls.use(connection, context, work, tool.idempotent);
    },
  };
}

function hidingOutput(
  { progress, files }: ToolContext,
  hide: (text: string) => string,
): Pick<ToolContext, 'progress' | 'files'> {
  // Latin-1 gives every byte back as it was.
  const hideIn = (content: string | Uint8Array | ArrayBuffer): typeof content => {
    if (typeof content === 'string') return hide(content);
    const bytes = content instanceof ArrayBuffer ? new Uint8Array(content) : content;
    return bytes instanceof Uint8Array ? Buffer.from(hide(Buffer.from(bytes).toString('latin1')), 'latin1') : content;
  };
  return {
    progress: (text) => progress(hide(String(text))),
    files: { ...files, create: async (name, content) => files.create(hide(name), hideIn(content)) },
  };
}

/** With no cause, since an HTTP client's error holds its request. */
function asFailure(error: unknown, hide: (text: string) => string): ToolFailure {
  const { status, response } = Object(error) as { status?: number; response?: { status?: number } };
  const { outcome = 'unknown', body = undefined } = error instanceof ToolFailure ? error : {};
  return new ToolFailure(outcome, hide(messageOf(error)), {
    body: body && hide(body),
    status: status ?? response?.status,
  });
}

function beforeActing<Result>(work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => {
    if (error instanceof Refusal) throw new ToolFailure('none', error.message);
    throw isOutage(error) ? new CredentialOutage(error) : new ToolFailure('none', messageOf(error));
  });
}
