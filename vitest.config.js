import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // A first OpenCL build on PoCL takes many seconds. These bound a hang; no test measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
})
