import { expect, test } from '@jest/globals';
import { secretsOfVariable } from './secrets.js';

test.each([
  ['STRIPE_SECRET_KEY', 'sk_live_abcdefgh', 'sk_live_abcdefgh'],
  ['DB_PWD', 'Xk29fjq0Lm', 'Xk29fjq0Lm'],
  ['PGPASSWORD', 'correct-horse-battery', 'correct-horse-battery'],
  ['PUBLIC_API_SECRET', 'sk_live_12345', 'sk_live_12345'],
  ['SENTRY_DSN', 'https://abc123def456@sentry.example/1', 'abc123def456@'],
  ['SMTP_PASS', 'hunter2hunter2', 'hunter2hunter2'],
  ['SHOP_TOKEN', 'qwrtypsdfghjklzxcvbnm', 'qwrtypsdfghjklzxcvbnm'],
  ['SHOP_DATABASE', 'postgres://shop:password@db/shop', ':password@'],
  ['MAPS_URL', 'https://maps.example/route?key=AIza0123%2F45', 'AIza0123/45'],
  ['MAPS_URL', 'https://maps.example/route?k=0123456789abcdef0123', 'k=0123456789abcdef0123'],
  ['CHAT_HOOK', 'https://chat.example/hooks/T1/a1b2c3d4e5f6g7h8i9j0', '/hooks/T1/a1b2c3d4e5f6g7h8i9j0'],
])('%s=%s holds the secret %s', (name, value, secret) => {
  expect(secretsOfVariable(name, value)).toContain(secret);
});

test.each([
  ['PARCEL_SORT_KEY', 'delivered'],
  ['PARCEL_SORT_KEY', 'created_at'],
  ['PARCEL_SORT_KEY', 'out_for_delivery'],
  ['SORT_KEY', 'createdAt'],
  ['PWD', '/home/ada/shop'],
  ['PASSENGER_SUPPORT_EMAIL', 'help@example.com'],
  ['TOKEN_AUDIENCE', 'https://shop.example/products/blue-widget-2024-edition'],
  ['STATUS_KEY', 'DELIVERED'],
  ['MAX_TOKENS', '10000000'],
  ['STRIPE_PUBLISHABLE_KEY', 'pk_live_51Habc'],
  ['TOKEN_URL', 'https://login.example/oauth/token?format=detailed'],
  ['GIT_AUTHOR_EMAIL', 'ada@example.com'],
])('%s=%s holds none', (name, value) => {
  expect(secretsOfVariable(name, value)).toEqual([]);
});
