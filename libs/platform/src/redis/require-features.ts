import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { messageOf, StartError } from '#core';

const CLUSTER = /^(CROSSSLOT|MOVED|ASK|CLUSTERDOWN)\b|in cluster mode/;

/** By Redis's reply. The first that matches is given. */
const CURES: [RegExp, string][] = [
  [CLUSTER, 'Redis Cluster is not supported. Set REDIS_URL to a server with cluster mode off.'],
  [/DB index/, 'End REDIS_URL with a database number that the server has, such as /0.'],
  [/^READONLY/, 'Set REDIS_URL to the primary, not to a replica.'],
  [/^NOPERM|ACL/, 'Give the user of REDIS_URL all keys, channels and usual commands: ~* &* +@all -@dangerous.'],
  [/^(OOM|MISCONF|LOADING)/, 'Start again when the server of REDIS_URL takes writes.'],
];
const OTHER_CURE = 'Set REDIS_URL to a Redis or Valkey that has streams, scripts and channels.';

export function refusalBy(reply: unknown): StartError {
  const reason = messageOf(reply);
  const cure = CURES.find(([pattern]) => pattern.test(reason))?.[1] ?? OTHER_CURE;
  return new StartError(`Redis refuses what AgentCore needs (${reason}). ${cure}`);
}

/**
 * Tries one command of each kind that we and BullMQ use. Later on a refused command counts as an outage, which the
 * product rides out in silence, so this is the only place where a wrong server or user shows.
 */
export async function requireFeatures(commands: Redis, subscriber: Redis): Promise<void> {
  // No pattern but * allows a random name.
  const name = randomUUID();
  // First, so that nothing is written that can't be deleted. The two keys are in different slots of a cluster.
  await commands.del(`{a}${name}`, `{b}${name}`);

  const remove = ['del', name];
  const trials = [
    [['set', name, '1'], ['get', name], ['expire', name, '60'], remove],
    [['hset', name, 'field', '1'], remove],
    [['lpush', name, '1'], remove],
    [['sadd', name, '1'], remove],
    [['zadd', name, '1', '1'], ['bzpopmin', name, '1'], remove],
    [['xadd', name, '*', 'field', '1'], ['xrange', name, '-', '+'], remove],
    [['eval', 'return 1', '1', name]],
    [['publish', name, '']],
  ];
  const replies = await commands.pipeline(trials.flat()).exec();
  for (const [error] of replies ?? []) if (error) throw error;

  await subscriber.subscribe(name);
  await subscriber.unsubscribe(name);
}
