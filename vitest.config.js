import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // vitest would leave one core idle, which is half of a small machine.
    maxWorkers: availableParallelism(),
    // A first OpenCL build on PoCL takes many seconds. These bound a hang; no test measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
})
