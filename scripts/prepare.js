// npm runs this after an install in a clone, before packing, and when installing from a git URL.
import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'

// A global install from git leaves out the development dependencies that the build needs.
if (!existsSync('node_modules/assemblyscript')) {
  execSync('npm ci --global=false --include=dev --ignore-scripts', { stdio: ['ignore', 2, 2] })
}
await import('./build.js')
