import consoleConfig from '../console/vite.config.js';

export default {
  resolve: consoleConfig.resolve,
  build: {
    outDir: '../../dist/apps/widget',
    emptyOutDir: true,
    // A classic script, which any page can load with one tag.
    lib: { entry: 'src/main.ts', name: 'AgentCoreWidget', formats: ['iife'], fileName: () => 'widget.js' },
    license: { fileName: 'LICENSES.md' },
    reportCompressedSize: false,
  },
};
