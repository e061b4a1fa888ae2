import { MIMEType } from 'node:util';

/** What a `Content-Type` says. One that is malformed says nothing. */
export function parseContentType(header: string): { declaredType?: string; charset?: string } {
  try {
    const { essence, params } = new MIMEType(header);
    return { declaredType: essence, charset: params.get('charset') ?? undefined };
  } catch {
    return {};
  }
}
