// Nest keeps its logger and its factory's options for the whole process, which may be a host's.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Logger, type LoggerService } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

export type Factory = typeof NestFactory;

const statics = Logger as unknown as { staticInstanceRef?: LoggerService };
const isOurs = new AsyncLocalStorage<true>();
let lastInLine: Promise<unknown> = Promise.resolve();

/** Has `boot` make an app with a factory of its own. What Nest logs of that is dropped: we report a failure ourselves. */
export function withOwnNest<T>(boot: (factory: Factory) => Promise<T>): Promise<T> {
  const factory = new (NestFactory.constructor as new () => Factory)();
  const booted = lastInLine.then(() => muted(() => boot(factory)));
  lastInLine = booted.catch(() => undefined);
  return booted;
}

async function muted<T>(work: () => Promise<T>): Promise<T> {
  const usual = statics.staticInstanceRef;
  const ignore = (): void => undefined;
  const filtered =
    usual &&
    new Proxy(usual, { get: (logger, key): unknown => (isOurs.getStore() ? ignore : Reflect.get(logger, key)) });
  statics.staticInstanceRef = filtered;
  try {
    return await isOurs.run(true, work);
  } finally {
    isOurs.disable();
    if (statics.staticInstanceRef === filtered) statics.staticInstanceRef = usual;
  }
}
