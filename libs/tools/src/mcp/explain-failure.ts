import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { messageOf } from '#core';
import { describeFetchFailure, isRefusal, wasNeverSent } from '../fetch-text.js';
import { McpFailure } from './failure.js';

/** An internal error, and what a gateway says when the server behind it hangs up or is too slow. */
const FAILED_UNDER_WAY = [-32603, -32000, -32001];
const NOT_MCP = [SdkErrorCode.ClientHttpUnexpectedContent, SdkErrorCode.InvalidResult];

export function statusOf(error: unknown): number | undefined {
  if (error instanceof SseError) return error.code;
  return error instanceof SdkHttpError ? error.status : undefined;
}

/** Sorts what the SDK throws by whether the server may have acted. `endedBecause` is the transport's own account. */
export function explainFailure(error: unknown, endedBecause: string | undefined): McpFailure {
  if (error instanceof McpFailure) return error;
  if (error instanceof InsufficientScopeError)
    return new McpFailure('answered', 'its credential lacks a scope (insufficient_scope), so the call did not run');
  if (error instanceof UnauthorizedError) return new McpFailure('refused', 'it answered 401', 401);
  if (error instanceof ProtocolError) {
    // Only our HTTP transport can put an Error there.
    if (error.data instanceof Error) return new McpFailure('lost', error.data.message);
    return new McpFailure(
      FAILED_UNDER_WAY.includes(error.code) ? 'lost' : 'answered',
      `MCP error ${error.code}: ${error.message}`,
    );
  }
  const status = statusOf(error);
  if (status && status >= 300)
    return new McpFailure(isRefusal(status) ? 'refused' : 'lost', `it answered ${status}`, status);
  const isMalformed = error instanceof SyntaxError || error instanceof z.core.$ZodError;
  if (status || isMalformed || (error instanceof SdkError && NOT_MCP.includes(error.code)))
    return new McpFailure('lost', 'its answer is not MCP');
  if (error instanceof SseError) return new McpFailure('refused', 'its stream could not be opened');
  if (error instanceof SdkError && error.cause) return explainFailure(error.cause, endedBecause);

  const { cause, syscall } = error as { cause?: unknown; syscall?: string };
  if (cause) return new McpFailure(wasNeverSent(error) ? 'refused' : 'lost', describeFetchFailure(error));
  if (syscall) return new McpFailure(syscall.startsWith('spawn') ? 'refused' : 'lost', messageOf(error));
  return new McpFailure('lost', endedBecause ?? messageOf(error));
}
