import { google } from '@ai-sdk/google';
import { defineConfig } from 'agentcore';

export default defineConfig({
  agents: {
    support: {
      model: google('gemini-3-flash'),
      settings: { providerOptions: { google: { thinkingConfig: { thinkingLevel: 'low' } } } },
    },
  },
});
