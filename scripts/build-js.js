// Bundles the sources into dist/. Node takes about half a millisecond to import a file, and a solve of a small system
// would import two hundred, counting zod's.
import { readdirSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { isAbsolute } from 'node:path'
import { build } from 'rolldown'

/** The files that something opens by name. */
const ENTRIES = [
  'index',
  'cli/main',
  'runtime/worker',
  'workflows/batch/child',
  'preconditioners/index', // A test steps in here.
  ...readdirSync('src/commands').map((file) => `commands/${file.replace(/\.ts$/, '')}`),
]

await build({
  input: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}.ts`])),
  platform: 'node',
  external: (id) => !id.startsWith('.') && !isAbsolute(id) && id !== 'zod',
  // `builtFile` counts on lying one folder down.
  output: { dir: 'dist', chunkFileNames: 'chunks/[name].js' },
})
await cp('node_modules/zod/LICENSE', 'dist/chunks/zod-LICENSE.txt')
