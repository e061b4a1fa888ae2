import type { AgentCore } from './agent-core.js';
import { AgentCoreError } from './error.js';

// The little that is needed of a browser, since this package has no DOM types.
interface Popup {
  location: { href: string };
  close(): void;
}
type Listener = (event: { source: unknown; origin: string; data?: { confirmation?: unknown } }) => void;
interface Browser {
  open(url: string, target: string, features: string): Popup | null;
  addEventListener(type: 'message', listener: Listener): void;
  removeEventListener(type: 'message', listener: Listener): void;
}

const browser = globalThis as unknown as Browser;

/**
 * Opens a connection's sign-in in a window, and confirms it. Call it in a click's handler, or the window is blocked.
 * It stays pending if the user gives up, so leave their button usable.
 */
export async function signIn(core: AgentCore, link: string | Promise<string>): Promise<void> {
  const popup = browser.open('about:blank', '_blank', 'popup,width=560,height=720');
  try {
    const url = await link;
    if (!popup)
      throw new AgentCoreError({
        status: 0,
        code: 'window_blocked',
        message: 'The browser blocked the window for the sign-in.',
      });
    popup.location.href = url;
    const ours = new URL(new URL(url).searchParams.get('redirect_uri')!).origin;
    const confirmation = await new Promise<string>((resolve) => {
      const listen: Listener = ({ source, origin, data }) => {
        if (source !== popup || origin !== ours || typeof data?.confirmation !== 'string') return;
        browser.removeEventListener('message', listen);
        resolve(data.confirmation);
      };
      browser.addEventListener('message', listen);
    });
    await confirmSignIn(core, confirmation);
  } finally {
    popup?.close();
  }
}

/** For a connection's `returnUrl`, whose address ends in `#confirmation=` and this. */
export function confirmSignIn(core: AgentCore, confirmation: string): Promise<void> {
  return core.connections.confirm(confirmation.split('.')[0]!, { confirmation });
}
