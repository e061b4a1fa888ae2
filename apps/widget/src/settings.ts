import { PlainWords } from 'agentcore/client';

/** With those of `PlainWords`, every text that the widget has. */
const TEXTS = {
  title: 'Chat with us',
  greeting: 'Hello! How can we help?',
  placeholder: 'Write a message…',
  open: 'Open chat',
  close: 'Close chat',
  unread: 'New message',
  'new-chat': 'New chat',
  conversation: 'Conversation',
  message: 'Message',
  send: 'Send',
  stop: 'Stop',
  attach: 'Attach files',
  remove: 'Remove',
  edit: 'Edit',
  save: 'Save',
  cancel: 'Cancel',
  regenerate: 'Regenerate',
  retry: 'Try again',
  'take-back': 'Change it',
  helpful: 'Helpful',
  unhelpful: 'Not helpful',
  you: 'You',
  assistant: 'AI assistant',
  staff: 'Our team',
  'with-staff': 'Our team will answer here',
  thinking: 'Thinking…',
  sending: 'Sending…',
  'not-sent': 'Not sent.',
  unreadable: 'A file could not be read.',
  confirm: 'Please confirm',
  'needs-sign-in': 'To go on, the assistant needs to use your account.',
  sources: 'Sources',
  source: 'Source',
  image: 'Image',
  'no-tool': 'This step can’t be done on this page.',
};

export type TextName = keyof typeof TEXTS;

/** The element's attributes, each with or without `data-`. */
export class Settings {
  readonly words = new PlainWords((name) => this.get(name));

  constructor(private readonly element: HTMLElement) {}

  get(name: string): string | undefined {
    return this.element.getAttribute(`data-${name}`) ?? this.element.getAttribute(name) ?? undefined;
  }

  text(name: TextName): string {
    return this.get(name) ?? TEXTS[name];
  }

  get suggestions(): string[] {
    return (this.get('suggestions') ?? '')
      .split('|')
      .map((text) => text.trim())
      .filter(Boolean);
  }
}
