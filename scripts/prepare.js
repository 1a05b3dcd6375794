// npm runs this after an install in a clone, before packing, and when installing from a git URL.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'

// A global install from git leaves out the development dependencies that the build needs.
if (!existsSync('node_modules/assemblyscript')) {
  const install = 'npm ci --global=false --include=dev --ignore-scripts'
  if (spawnSync(install, { shell: true, stdio: ['ignore', 2, 2] }).status !== 0) {
    console.error('The build tools could not be installed. From a git URL, use: npm install -g --install-links URL')
    process.exit(1)
  }
}
await import('./build.js')
