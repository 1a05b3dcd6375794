// Fails if a file under src/ imports from a layer that it must not know, or if imports run in a circle.
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import ts from 'typescript'

/** A layer may import itself and those after it. */
const LAYERS = [
  'commands',
  'cli',
  'output',
  'index.ts',
  'workflows',
  'api',
  'report',
  'inputs',
  'engine',
  'auto',
  'options',
  'preconditioners',
  'solvers',
  'operators',
  'backends',
  'formats',
  'gallery',
  'sparse',
  'runtime',
]
/** Below `inputs`, layers take data and do not know where it came from. The options only list the formats' choices. */
const SOURCES_OF_DATA = ['formats', 'gallery']
const knowsSources = (layer) => LAYERS.indexOf(layer) <= LAYERS.indexOf('inputs') || layer === 'options'
const TERMINAL_PACKAGES = ['@oclif/core', 'chalk', 'cli-progress']
const TERMINAL_LAYERS = ['commands', 'cli', 'output']

function isAllowed(file, specifier) {
  const [layer] = file.split(sep)
  if (!specifier.startsWith('.')) return TERMINAL_LAYERS.includes(layer) || !TERMINAL_PACKAGES.includes(specifier)
  const [target, ...inside] = join(dirname(file), specifier).split(sep)
  if (target === layer) return true
  // Only the backends' own table knows one backend from another.
  if (target === 'backends' && inside.length > 1) return false
  if (SOURCES_OF_DATA.includes(target) && !knowsSources(layer)) return false
  return LAYERS.includes(layer) && LAYERS.indexOf(target) > LAYERS.indexOf(layer)
}

/** One cycle for each import that leads back to a file whose own imports are still being followed. */
function cyclesOf(imports) {
  const cycles = []
  const seen = new Set()
  const visit = (file, path) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file])
    if (seen.has(file)) return
    seen.add(file)
    for (const specifier of imports.get(file) ?? []) {
      if (specifier.startsWith('.')) visit(join(dirname(file), specifier).replace(/\.js$/, '.ts'), [...path, file])
    }
  }
  for (const file of imports.keys()) visit(file, [])
  return cycles
}

const root = process.argv[2] ?? 'src'
const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'))
const importsOf = (file) => ts.preProcessFile(readFileSync(join(root, file), 'utf8')).importedFiles
const imports = new Map(files.sort().map((file) => [file, new Set(importsOf(file).map(({ fileName }) => fileName))]))
const faults = [
  ...files.flatMap((file) =>
    [...imports.get(file)]
      .filter((specifier) => !isAllowed(file, specifier))
      .map((specifier) => `${join(root, file)} must not import ${specifier}`),
  ),
  ...cyclesOf(imports).map((cycle) => `A cycle: ${cycle.join(' -> ')}`),
]
console.log(faults.join('\n') || `Imports point one way in all ${files.length} files.`)
process.exitCode = faults.length > 0 ? 1 : 0
