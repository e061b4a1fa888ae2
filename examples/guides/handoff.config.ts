import { defineConfig } from 'agentcore';

export default defineConfig({
  agents: {
    support: {
      prompt: "Help the shop's customers. Hand over if they ask for a person.",
      public: true,
      handoff: true,
      hooks: {
        // Your own code can hand over too, before any model is asked.
        message: ({ text }) =>
          /lawyer/i.test(text) ? { handoff: 'Legal', reply: 'A colleague will answer.' } : undefined,
      },
    },
  },
});
