/** A text that outlives the page. Where the browser forbids storage, it lasts as long as the page does. */
export class Kept {
  private inMemory = '';
  private readonly key: string;

  constructor(
    private readonly storage: 'localStorage' | 'sessionStorage',
    ...names: string[]
  ) {
    this.key = ['agentcore', ...names].join(' ');
  }

  get(): string {
    try {
      return window[this.storage].getItem(this.key) ?? '';
    } catch {
      return this.inMemory;
    }
  }

  set(value: string): void {
    try {
      if (value) window[this.storage].setItem(this.key, value);
      else window[this.storage].removeItem(this.key);
    } catch {
      this.inMemory = value;
    }
  }
}
