// What the team's own code gives, and what its schemas find, as text.
import type { z } from 'zod';

const MOST_ISSUES_NAMED = 20;

/** `subject` names the whole value. */
export function describeIssues({ issues }: z.ZodError, subject: string): string {
  const named = issues.slice(0, MOST_ISSUES_NAMED);
  return named.map(({ path, message }) => `${path.join('.') || subject}: ${message}`).join('; ');
}

/** A BigInt becomes text: a database driver's ids often are, and a call has had its effect by now. */
export function asJson(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) => (typeof inner === 'bigint' ? String(inner) : inner)) ?? 'null';
}
