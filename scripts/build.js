// Builds dist/ and rewrites oclif.manifest.json.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cp, rm } from 'node:fs/promises'

async function node(script, ...args) {
  const [status] = await once(spawn(process.execPath, [script, ...args], { stdio: ['ignore', 2, 2] }), 'exit')
  if (status !== 0) throw new Error(`${script} failed.`)
}

process.env.OCLIF_SKIP_NEW_VERSION_CHECK = 'true'
await rm('dist', { recursive: true, force: true })
await Promise.all([
  node('scripts/build-wasm.js'),
  node('scripts/build-gpujs.js'),
  node('node_modules/typescript/bin/tsc').then(() => node('node_modules/oclif/bin/run.js', 'manifest')),
  cp('src/backends/gpu/kernels', 'dist/kernels', { recursive: true }),
])
