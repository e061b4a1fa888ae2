/** One reading of a `/metrics`. */
export class Scrape {
  private constructor(readonly text: string) {}

  static async of({ url }: { url: string }): Promise<Scrape> {
    return new Scrape(await (await fetch(`${url}/metrics`)).text());
  }

  /** The sum of the series that have this name and at least these labels. */
  sum(name: string, labels: Record<string, string> = {}): number {
    const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
    return this.text
      .split('\n')
      .filter((line) => line.split(/[{ ]/)[0] === name && pairs.every((pair) => line.includes(pair)))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }
}
