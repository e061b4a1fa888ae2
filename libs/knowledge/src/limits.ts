export const MAX_ID_LENGTH = 500;
export const MAX_TITLE_LENGTH = 300;
export const MAX_URL_LENGTH = 2000;
export const MAX_QUERY_LENGTH = 2000;
export const MAX_PASSAGES_FOUND = 50;

/** Front ends make a link of it, so it may not be `javascript:`. */
export function isDocumentUrl(url: unknown): url is string {
  return typeof url === 'string' && url.length <= MAX_URL_LENGTH && /^(https?:\/\/\S|\/)/i.test(url);
}
