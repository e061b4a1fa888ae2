import { messageOf } from '#core';

// SQLSTATE classes: connection, rollback (a deadlock), resources, operator intervention, system; a standby; a lock.
const PASSING_STATE = /^(08|40|53|57|58|25006|25P03|55P03)/;
const SOCKET_CODE = /^E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTFOUND|AI_AGAIN)/;
// pg gives these no code.
const DRIVER_MESSAGE =
  /^(Connection terminated|Query read timeout|timeout expired|Client has encountered a connection error|Query runner already released)/;

export function codeOf(error: unknown): string {
  return String((Object(error) as { code?: unknown }).code);
}

/** Whether the wait for one of the pool's connections ran out. */
export function isPoolExhausted(error: unknown): boolean {
  return messageOf(error).startsWith('timeout exceeded when trying');
}

/** Whether PostgreSQL, and not the statement, is at fault, so that the same statement may work later. */
export function isOutage(error: unknown): boolean {
  return (
    PASSING_STATE.test(codeOf(error)) ||
    SOCKET_CODE.test(codeOf(error)) ||
    DRIVER_MESSAGE.test(messageOf(error)) ||
    isPoolExhausted(error)
  );
}

export function isUniqueViolation(error: unknown): boolean {
  return codeOf(error) === '23505';
}
