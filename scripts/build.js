// Builds dist/ and rewrites oclif.manifest.json. With --if-stale, only if a source is newer than the last build.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, statSync } from 'node:fs'
import { cp, rm, writeFile } from 'node:fs/promises'

/** Written last, so that a build which failed stays stale. */
const STAMP = 'dist/.built'

function isStale() {
  const built = statSync(STAMP, { throwIfNoEntry: false })?.mtimeMs ?? 0
  // A folder's own time shows a file that was deleted.
  const within = (folder) => ['', ...readdirSync(folder, { recursive: true })].map((name) => `${folder}/${name}`)
  const sources = ['package.json', 'package-lock.json', 'tsconfig.json', ...within('src'), ...within('scripts')]
  return sources.some((path) => statSync(path).mtimeMs >= built)
}

async function node(script, ...args) {
  const [status] = await once(spawn(process.execPath, [script, ...args], { stdio: ['ignore', 2, 2] }), 'exit')
  if (status !== 0) throw new Error(`${script} failed.`)
}

if (process.argv.includes('--if-stale') && !isStale()) process.exit()
process.env.OCLIF_SKIP_NEW_VERSION_CHECK = 'true'
await rm('dist', { recursive: true, force: true })
await Promise.all([
  node('scripts/build-wasm.js'),
  node('scripts/build-gpujs.js'),
  node('scripts/build-js.js').then(() => node('node_modules/oclif/bin/run.js', 'manifest')),
  node('node_modules/typescript/bin/tsc', '--emitDeclarationOnly'),
  cp('src/backends/gpu/kernels', 'dist/kernels', { recursive: true }),
])
await writeFile(STAMP, '')
