export const OPENAI_URL = 'https://api.openai.com/v1';

export function isOpenAiHost(baseUrl: string): boolean {
  return /(^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname);
}

/** Also behind another address, such as Azure's or a gateway's. Not its open weights, which anybody serves. */
export function isOpenAiModel(name: string, baseUrl?: string): boolean {
  return /(^|\/)(gpt-\d|o\d)/i.test(name) || (baseUrl !== undefined && isOpenAiHost(baseUrl));
}
