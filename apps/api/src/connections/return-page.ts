import { randomBytes } from 'node:crypto';
import { escapeUTF8 } from 'entities';
import type { Response } from 'express';
import type { Return } from '#auth';
import type { Env } from '#config';

const PROBLEMS = {
  expired: { status: 400, text: 'This sign-in link has expired, or has been used.' },
  denied: { status: 403, text: 'Nothing was connected, because access was not allowed.' },
  down: { status: 502, text: 'The sign-in service is not working just now.' },
};

const STYLE =
  'body { font: 1.1rem/1.5 system-ui; max-width: 28rem; margin: 20vh auto; padding: 1rem } :root { color-scheme: light dark; background: Canvas }';

// A message goes only to a window of the origin that it names, so the others are dropped.
const HAND_OVER = `
  const meta = document.querySelector('meta[name=confirmation]');
  for (const origin of JSON.parse(meta.dataset.origins)) opener?.postMessage({ confirmation: meta.content }, origin);`;

/** What a user sees when the provider sends them back. */
export function sendReturn(response: Response, outcome: Return, { PUBLIC_URL, ALLOWED_ORIGINS }: Env): void {
  const nonce = randomBytes(16).toString('base64');
  response.set({
    'Cache-Control': 'no-store',
    'Content-Security-Policy': `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; frame-ancestors 'none'`,
    // Any other would cut this window off from the one that opened it.
    'Cross-Origin-Opener-Policy': 'unsafe-none',
  });
  const send = (status: number, head: string, body: string): void => {
    const start =
      '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">';
    response
      .status(status)
      .type('html')
      .send(`${start}<title>Sign in</title><style nonce="${nonce}">${STYLE}</style>${head}<main>${body}</main></html>`);
  };
  if ('problem' in outcome) {
    const { status, text } = PROBLEMS[outcome.problem];
    const wayOn = outcome.retryUrl
      ? `<a href="${escapeUTF8(outcome.retryUrl)}">Try again</a>`
      : 'Close this window, and ask again in the chat.';
    return send(status, '', `<h1>Not signed in</h1><p>${text}</p><p>${wayOn}</p>`);
  }
  const { confirmation, returnUrl } = outcome;
  if (returnUrl)
    return response.redirect(Object.assign(new URL(returnUrl), { hash: `confirmation=${confirmation}` }).href);
  const origins = new Set([new URL(PUBLIC_URL!).origin, ...ALLOWED_ORIGINS.filter((origin) => origin !== '*')]);
  send(
    200,
    `<meta name="confirmation" content="${confirmation}" data-origins="${escapeUTF8(JSON.stringify([...origins]))}"><script nonce="${nonce}">${HAND_OVER}</script>`,
    '<h1>Almost done</h1><p>If this window stays open, nothing was connected. Close it, and sign in with the button in your own chat.</p>',
  );
}
