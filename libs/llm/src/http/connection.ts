/** Where a model's requests go, and what each of them carries. */
export interface Connection {
  baseUrl: string;
  apiKey?: string;
  headers?: Record<string, string>;
  extraBody?: Record<string, unknown>;
}

export const REDIRECTED = 'The server redirects. Set the base URL to the final address.';
