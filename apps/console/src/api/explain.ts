import { AgentCoreError } from 'agentcore/client';

/** The API's fields, as the forms call them. */
const FIELD_NAMES: Record<string, string> = {
  at: 'time',
  content: 'memory',
  cron: 'cron line',
  end_user: 'end user',
  file_id: 'file',
  new_password: 'new password',
  old_password: 'present password',
  q: 'search',
  system_prompt: 'prompt',
  timezone: 'time zone',
  username: 'name',
};

const REWORDINGS: [RegExp, string][] = [
  [/must be a text of 1 to (\d+) characters/, "can't be empty, or longer than $1 characters"],
  [/must be a text of 0 to (\d+) characters/, 'can have at most $1 characters'],
  [/must be a text of (\d+ to \d+) characters/, 'needs $1 characters'],
  [/must be an email address/, 'must look like ada@example.com'],
];

function sentenceAbout(field: string, message: string): string {
  const named = message.startsWith(`${field} `)
    ? `The ${FIELD_NAMES[field] ?? field}${message.slice(field.length)}`
    : message;
  const reworded = REWORDINGS.reduce((text, [pattern, plain]) => text.replace(pattern, plain), named);
  return reworded.replace(/\.?$/, '.');
}

/** An error in the words of the page, where the API's are a programmer's. */
export function explain(error: Error): string {
  if (!(error instanceof AgentCoreError)) return error.message;
  if (error.code === 'invalid_credentials') return sentenceAbout('old_password', error.message);
  if (error.code === 'registration_closed') return 'Registration is closed. Ask an admin for an account.';
  if (!Array.isArray(error.details)) return error.message;
  const problems = error.details as { field: string; message: string }[];
  return problems.map(({ field, message }) => sentenceAbout(field, message)).join(' ');
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof AgentCoreError && error.status === status;
}
