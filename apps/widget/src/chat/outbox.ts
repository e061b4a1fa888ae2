import type { ChatMessage, ChatPart } from 'agentcore/client';
import { newKey } from '../../../console/src/api/new-key.js';

export interface Draft {
  text: string;
  files: File[];
}

/** A message that the history does not have yet. */
export interface Unsent extends Draft {
  /** The server takes an id once, so sending it again is safe. */
  id: string;
  failure?: { error: unknown };
}

/** Sends the user's messages in order, and keeps each until the history shows it. */
export class Outbox {
  messages: Unsent[] = [];
  private last = Promise.resolve();

  constructor(
    private readonly post: (message: Pick<ChatMessage, 'id' | 'parts'>) => Promise<void>,
    private readonly onChange: () => void,
  ) {}

  add(draft: Draft): void {
    const message = { ...draft, id: newKey() };
    this.messages.push(message);
    this.send(message);
  }

  send(message: Unsent): void {
    message.failure = undefined;
    this.onChange();
    this.last = this.last.then(async () => {
      try {
        const files = await Promise.all(message.files.map(partOf));
        await this.post({ id: message.id, parts: [...files, { type: 'text', text: message.text }] });
      } catch (error) {
        message.failure = { error };
        this.onChange();
      }
    });
  }

  remove(message: Unsent): void {
    this.messages = this.messages.filter((each) => each !== message);
    this.onChange();
  }

  settle(stored: ChatMessage[]): void {
    this.messages = this.messages.filter(({ id }) => !stored.some((message) => message.id === id));
  }
}

function partOf(file: File): Promise<ChatPart> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ type: 'file', filename: file.name, url: reader.result });
    reader.onerror = () => reject(reader.error!);
    reader.readAsDataURL(file);
  });
}
