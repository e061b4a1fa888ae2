import { render } from 'preact';
import { Chat } from './chat/chat.js';
import { Settings } from './settings.js';
import messageStyles from './view/messages.css?inline';
import panelStyles from './view/panel.css?inline';
import { Widget } from './view/widget.js';

export const TAG = 'agentcore-chat';

export function defineElement(serverUrl: string): void {
  if (customElements.get(TAG)) return;
  // A strict Content-Security-Policy forbids a <style>, but not a sheet that a script makes.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(panelStyles + messageStyles);

  class AgentCoreChat extends HTMLElement {
    readonly #root = this.attachShadow({ mode: 'open' });
    readonly #settings = new Settings(this);
    readonly #observer = new MutationObserver(() => this.#draw());
    #chat?: Chat;

    connectedCallback(): void {
      this.#root.adoptedStyleSheets = [sheet];
      this.#observer.observe(this, { attributes: true });
      this.#draw();
    }

    disconnectedCallback(): void {
      this.#observer.disconnect();
      render(null, this.#root);
    }

    #draw(): void {
      const agent = this.#settings.get('agent');
      const tokenUrl = this.#settings.get('token-url');
      if (!agent) return render(null, this.#root);
      const address = { serverUrl, agent, tokenUrl };
      const key = JSON.stringify(address);
      if (this.#chat?.key !== key) this.#chat = new Chat(key, address, this);
      render(<Widget key={key} chat={this.#chat} settings={this.#settings} />, this.#root);
    }
  }
  customElements.define(TAG, AgentCoreChat);
}
