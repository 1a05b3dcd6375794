// Fails if a file under src/ imports from a layer that it must not know.
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import ts from 'typescript'

const BELOW_BACKENDS = ['sparse', 'runtime']
const BELOW_WORKFLOWS = ['algebra', 'solvers', 'preconditioners', 'backends', 'formats', 'gallery', ...BELOW_BACKENDS]

/** What each layer may import besides itself. */
const ALLOWED = {
  'index.ts': ['workflows', 'algebra', ...BELOW_BACKENDS],
  commands: ['cli', 'output', 'workflows', 'gallery', 'runtime'],
  cli: ['output', 'workflows', 'runtime'],
  output: ['workflows', 'runtime'],
  workflows: BELOW_WORKFLOWS,
  algebra: ['backends', ...BELOW_BACKENDS],
  solvers: ['preconditioners', 'backends', ...BELOW_BACKENDS],
  preconditioners: ['backends', ...BELOW_BACKENDS],
  backends: BELOW_BACKENDS,
  formats: BELOW_BACKENDS,
  gallery: BELOW_BACKENDS,
  sparse: ['runtime'],
  runtime: [],
}

const TERMINAL_PACKAGES = ['@oclif/core', 'chalk', 'cli-progress']
const TERMINAL_LAYERS = ['commands', 'cli', 'output']

function isAllowed(file, specifier) {
  const [layer] = file.split(sep)
  if (!specifier.startsWith('.')) return TERMINAL_LAYERS.includes(layer) || !TERMINAL_PACKAGES.includes(specifier)
  const [target, ...inside] = join(dirname(file), specifier).split(sep)
  if (target === layer) return true
  // Only the backends' own table knows one backend from another.
  if (target === 'backends' && inside.length > 1) return false
  return ALLOWED[layer]?.includes(target) ?? false
}

const root = process.argv[2] ?? 'src'
const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'))
const faults = files.flatMap((file) =>
  ts
    .preProcessFile(readFileSync(join(root, file), 'utf8'))
    .importedFiles.filter(({ fileName }) => !isAllowed(file, fileName))
    .map(({ fileName }) => `${join(root, file)} must not import ${fileName}`),
)
console.log(faults.join('\n') || `Imports point one way in all ${files.length} files.`)
process.exitCode = faults.length > 0 ? 1 : 0
