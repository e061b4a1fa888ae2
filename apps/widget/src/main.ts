// The script that a page loads. It defines the element, and with `data-agent` adds one that floats over the page.
import { defineElement, TAG } from './element.js';

const script = document.currentScript as HTMLScriptElement;
defineElement(new URL('.', script.src).href);

if (script.dataset.agent) {
  const chat = document.createElement(TAG);
  Object.assign(chat.dataset, script.dataset, { floating: '' });
  // At once, even from the head, so that the page's next script finds it.
  (document.body ?? document.documentElement).append(chat);
}
