import assert from 'node:assert/strict';
import type { Test } from 'supertest';
import type { Json } from './json.js';

/** Asserts the status and the API's one error shape, and that `details` names `field`. Gives the error. */
export async function assertRefused(request: Test, status: number, field?: string): Promise<Json> {
  const response = await request;
  const seen = `${request.method} ${request.url} gave ${response.status} ${response.text?.slice(0, 500)}`;
  assert.equal(response.status, status, seen);
  assert.equal(Object.keys(response.body).join(), 'error', seen);
  const { error } = response.body;
  assert.equal(
    Object.keys(error)
      .filter((key) => key !== 'details')
      .sort()
      .join(),
    'code,message,request_id,status',
    seen,
  );
  assert.equal(error.status, status, seen);
  assert.match(error.code, /^[a-z_]+$/, seen);
  assert.match(error.message, /\w/, seen);
  assert.equal(error.request_id, response.headers['x-request-id'], seen);
  if (field)
    assert.ok(
      error.details?.some((problem: Json) => problem.field === field),
      `Not about ${field}: ${seen}`,
    );
  return error;
}
