// What the recorded release and the present build are both started with.
export const EMAIL = 'ada@example.com';

export const SETTINGS = {
  JWT_SECRET: 'only-for-the-recorded-test-database',
  JWT_ACCESS_TOKEN_EXPIRE_DAYS: '36500',
  EMBEDDING_MODEL: 'none',
  RUN_LEASE: '2',
};

export function configOf(outside: { url: string }) {
  const tool = (name: string) => ({ description: name, url: `${outside.url}/${name}` });
  return { httpTools: { charge: tool('charge'), refund: { ...tool('refund'), approval: true } } };
}
