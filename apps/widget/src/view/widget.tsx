import type { VNode } from 'preact';
import { useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import type { Chat } from '../chat/chat.js';
import type { Settings } from '../settings.js';
import { Context } from './context.js';
import { Icon } from './controls.js';
import { Panel } from './panel.js';

/** The same as in panel.css. */
const PHONE = '(max-width: 30rem), (max-height: 30rem)';

/** The panel in the element's own box or, with `floating`, behind a button in the page's corner. */
export function Widget({ chat, settings }: { chat: Chat; settings: Settings }): VNode {
  const isFloating = settings.get('floating') !== undefined;
  // On a phone it would cover each page that the user goes to.
  const [wantsOpen, setWantsOpen] = useState(() => Boolean(chat.wasOpen.get()) && !matchMedia(PHONE).matches);
  const isOpen = wantsOpen || !isFloating;
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const root = useRef<HTMLDivElement>(null);
  const hasUnread = useHasUnread(chat, isOpen);

  useLayoutEffect(() => {
    chat.onChange = () => redraw(undefined);
    return () => chat.disconnect();
  }, [chat]);
  useLayoutEffect(() => {
    chat.connect(isOpen);
    redraw(undefined);
  }, [chat, isOpen]);

  const focusComposer = (): void => root.current!.querySelector<HTMLElement>('.composer textarea')!.focus();

  function toggle(open: boolean): void {
    const dialog = root.current!.querySelector('dialog')!;
    if (!open) dialog.close();
    else if (matchMedia(PHONE).matches) dialog.showModal();
    else dialog.show();
    if (open) focusComposer();
    else root.current!.querySelector<HTMLElement>('.launcher')!.focus();
    chat.wasOpen.set(open ? 'yes' : '');
    setWantsOpen(open);
  }

  const [startsOpen] = useState(wantsOpen);
  const title = settings.text('title');
  const launcherLabel = [settings.text(isOpen ? 'close' : 'open'), ...(hasUnread ? [settings.text('unread')] : [])];
  const style = { '--accent': settings.get('accent'), colorScheme: settings.get('theme') };
  return (
    <Context.Provider value={{ chat, settings, focusComposer }}>
      <div ref={root} class={`widget ${isFloating ? 'floating' : ''}`} style={style}>
        {isFloating ? (
          <>
            <dialog
              class="panel"
              aria-label={title}
              open={startsOpen}
              onCancel={() => toggle(false)}
              onKeyDown={({ key, defaultPrevented }) => key === 'Escape' && !defaultPrevented && toggle(false)}
            >
              <Panel onClose={() => toggle(false)} />
            </dialog>
            <button
              class="launcher"
              aria-label={launcherLabel.join('. ')}
              aria-expanded={isOpen}
              onClick={() => toggle(!isOpen)}
            >
              <Icon name={isOpen ? 'close' : 'chat'} />
              {hasUnread && <span class="unread" />}
            </button>
          </>
        ) : (
          <section class="panel" aria-label={title}>
            <Panel />
          </section>
        )}
      </div>
    </Context.Provider>
  );
}

/** Whether a reply has come since the panel was last open, on this page or an earlier one. */
function useHasUnread(chat: Chat, isOpen: boolean): boolean {
  const latest = chat.history.state.messages.findLast(({ role }) => role === 'assistant')?.id;
  useLayoutEffect(() => {
    if (isOpen && latest) chat.lastSeen.set(latest);
  }, [chat, isOpen, latest]);
  return !isOpen && latest !== undefined && latest !== chat.lastSeen.get();
}
