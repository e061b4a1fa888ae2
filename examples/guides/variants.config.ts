import { defineConfig } from 'agentcore';

export default defineConfig({
  models: { usual: { model: 'gpt-5' }, small: { model: 'gpt-5-mini' } },
  agents: {
    support: {
      model: 'usual',
      public: true,
      hooks: {
        prepare: ({ endUser }) =>
          endUser?.private.trial ? { model: 'small', variant: 'small' } : { variant: 'usual' },
      },
    },
  },
});
