import { Injectable } from '@nestjs/common';
import { EndUsers } from '#auth';
import type { Page, PageRequest } from '#database';
import { FileStore } from '#files';
import { Memories } from '#memory';
import { RunReader, SessionReader, statusBodyOf, Usage, withoutSecrets } from '#runs';
import type { Session } from './session.entity.js';
import { Sessions } from './sessions.js';

const ROWS_PER_READ = 20;

async function* allOf<T>(read: (page: PageRequest) => Promise<Page<T>>): AsyncGenerator<T> {
  let cursor: number | undefined;
  do {
    const { items, next } = await read({ limit: ROWS_PER_READ, cursor });
    yield* items;
    cursor = next;
  } while (cursor !== undefined);
}

/** All that is stored about an end user. Its lists are async iterables, which read the database as they are sent. */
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

  async exportEndUser(id: string): Promise<object> {
    const { userId, endUser, private: kept } = await this.endUsers.find(id);
    return {
      end_user: { ...endUser, private: kept },
      usage: await this.usage.ofUser(userId),
      memories: allOf((page) => this.memories.list({ userId, seesPrivate: true }, page)),
      sessions: this.sessionsOf(userId),
      files: this.filesOf(userId),
    };
  }

  private async *filesOf(userId: string): AsyncGenerator<object> {
    for await (const file of this.files.ofUser(userId))
      yield { ...file, base64: await this.files.base64(userId, file) };
  }

  private async *sessionsOf(userId: string): AsyncGenerator<object> {
    for await (const session of allOf((page) => this.sessions.listAll(userId, page))) {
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
        runs: this.runsOf(session),
      };
    }
  }

  private async *runsOf({ id: sessionId, last_turn }: Session): AsyncGenerator<object> {
    for (let after = 0; after < last_turn; after += ROWS_PER_READ) {
      for (const run of await this.sessionReader.ofSession(sessionId, after, ROWS_PER_READ)) {
        const { user_message, message_id, options, profile, inbox } = run;
        const steps = (await this.reader.journal(run.id, run.step_count)).map(withoutSecrets);
        yield {
          ...statusBodyOf(run),
          user_message,
          message_id,
          attachments: options.attachments,
          options,
          profile,
          inbox,
          steps,
        };
      }
    }
  }
}
