import { defineConfig } from 'vitest/config';
import { offlineEnv } from './test/support/offline-env.ts';

export default defineConfig({
  test: {
    env: offlineEnv,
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
