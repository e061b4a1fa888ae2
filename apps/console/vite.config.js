import { fileURLToPath } from 'node:url';

export default {
  // The server puts its own path in front.
  base: './',
  // The source, since tsc is still writing the built client.
  resolve: { alias: { 'agentcore/client': fileURLToPath(new URL('../../libs/client/src/index.ts', import.meta.url)) } },
  build: {
    outDir: '../../dist/apps/console',
    emptyOutDir: true,
    // The page's Content-Security-Policy allows no data: address.
    assetsInlineLimit: 0,
    license: { fileName: 'LICENSES.md' },
    // One script, which is cached for good. Most of it is React and the Markdown parser.
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
  },
};
