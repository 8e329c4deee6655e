import { defineConfig } from 'vitest/config';
import { offlineEnv } from './test/support/offline-env.ts';

/** As the bundler's `binary` loader does. */
const wasmAsBytes = {
  name: 'wasm as bytes',
  enforce: 'pre' as const,
  load: (id: string) =>
    id.endsWith('.wasm')
      ? `import fs from 'node:fs'; export default fs.readFileSync(${JSON.stringify(id)});`
      : undefined,
};

export default defineConfig({
  plugins: [wasmAsBytes],
  test: {
    env: offlineEnv,
    server: { deps: { inline: [/\.wasm$/] } },
    // A story with nothing on record fails, and is not written down unread.
    update: 'none',
    // Most of the time goes to child processes, so every core is used.
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/lab/**'], testTimeout: 60_000 },
      },
      './test/lab/vitest.config.ts',
    ],
  },
});
