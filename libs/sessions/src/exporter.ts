import { Injectable } from '@nestjs/common';
import { type Caller, type EndUserKey, EndUsers, isOfTeam } from '#auth';
import { ignoreRefusal } from '#core';
import type { Page, PageRequest } from '#database';
import { FileStore } from '#files';
import { Memories } from '#memory';
import { RunReader, SessionReader, statusBodyOf, Usage, viewFor, withoutSecrets } from '#runs';
import type { Session } from './session.entity.js';
import { Sessions } from './sessions.js';

const ROWS_PER_READ = 20;

export async function* allOf<T>(read: (page: PageRequest) => Promise<Page<T>>): AsyncGenerator<T> {
  let cursor: number | undefined;
  do {
    const { items, next } = await read({ limit: ROWS_PER_READ, cursor });
    yield* items;
    cursor = next;
  } while (cursor !== undefined);
}

/** All that is stored about a user. A tenant gets none of what the team keeps to itself. Its lists are async iterables, which read the database as they are sent. */
@Injectable()
export class Exporter {
  constructor(
    private readonly endUsers: EndUsers,
    private readonly sessions: Sessions,
    private readonly memories: Memories,
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
    private readonly usage: Usage,
    private readonly files: FileStore,
  ) {}

  async exportEndUser(caller: Caller, key: EndUserKey): Promise<object> {
    const { userId, endUser, private: kept } = await this.endUsers.find(key);
    return {
      end_user: { ...endUser, private: isOfTeam(caller) ? kept : undefined },
      ...(await this.ofUser(caller, userId)),
    };
  }

  /** What an account or an end user has. */
  async ofUser(caller: Caller, userId: string): Promise<object> {
    return {
      usage: await this.usage.ofUser(userId),
      memories: allOf((page) => this.memories.list({ userId, seesPrivate: isOfTeam(caller) }, page)),
      sessions: this.sessionsOf(caller, userId),
      files: this.filesOf(caller, userId),
    };
  }

  private async *filesOf(caller: Caller, userId: string): AsyncGenerator<object> {
    for await (const file of this.files.ofUser(userId, { withInternal: isOfTeam(caller) }))
      yield { ...file, base64: await this.files.base64(userId, file) };
  }

  private async *sessionsOf(caller: Caller, userId: string): AsyncGenerator<object> {
    for await (const session of allOf((page) => this.sessions.listAll(userId, page))) {
      if (
        !isOfTeam(caller) &&
        (await this.sessions.get(caller, session.id, 'oversee').catch(ignoreRefusal)) === undefined
      )
        continue;
      const { id, name, agent, root_session_id, chat_key, metadata, summary, is_hidden: hidden, created_at } = session;
      yield {
        id,
        name,
        agent,
        root_session_id,
        chat_key,
        mode: session.mode,
        handoff_reason: session.handoff_reason,
        metadata,
        summary,
        hidden,
        created_at,
        runs: this.runsOf(caller, session),
      };
    }
  }

  private async *runsOf(caller: Caller, { id: sessionId, last_turn }: Session): AsyncGenerator<object> {
    for (let after = 0; after < last_turn; after += ROWS_PER_READ) {
      for (const run of await this.sessionReader.ofSession(sessionId, after, ROWS_PER_READ)) {
        const { user_message, message_id, options, profile, inbox } = run;
        const steps = (await this.reader.journal(run.id, run.step_count)).map((step) =>
          viewFor(caller).step(withoutSecrets(step)),
        );
        yield {
          ...statusBodyOf(run),
          user_message,
          message_id,
          attachments: options.attachments,
          options,
          profile: isOfTeam(caller) ? profile : undefined,
          inbox,
          steps,
        };
      }
    }
  }
}
