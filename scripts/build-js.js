// Bundles the sources into dist/, with the packages that are slow to load. Node takes about half a millisecond to import
// a file, and the solve of a small system would import four hundred.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { build } from 'rolldown'

/** The files that something opens by name. */
const ENTRIES = [
  'index',
  'cli/user',
  'cli/main',
  'workflows/batch/child',
  'preconditioners/index', // A test steps in here.
  // The ranks that test/mpi starts call or step into these.
  ...['workflows/solve/ranks', 'options/schema'],
  ...['backends/cpu/backend', 'runtime/errors'],
  ...readdirSync('src/commands').map((file) => `commands/${file.replace(/\.ts$/, '')}`),
]
/** Each is a single file of CommonJS, so that a thread starts sooner. */
const WORKERS = ['runtime/worker', 'backends/gpu/nvrtc-worker']
/** What nearly every solve needs. It becomes one file with all that it imports. */
const ENGINE =
  /src.(engine|backends.cpu|inputs.(matrix|vectors|system)|report.build|formats.(write|matrix-market.read))/
const BUNDLED = ['@oclif/core', 'chalk', 'mathjs', 'zod']

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
// oclif asks for TypeScript only to compile commands as it starts, which main.ts turns off.
const external = [...Object.keys({ ...dependencies, ...peerDependencies }), 'typescript']
  .filter((name) => !BUNDLED.includes(name))
  .map((name) => new RegExp(`^${name}($|/)`))

const bundle = (names, output) =>
  build({
    input: Object.fromEntries(names.map((name) => [name, `src/${name}.ts`])),
    platform: 'node',
    external,
    checks: { ineffectiveDynamicImport: false },
    // That check loads all of semver, and then looks for oclif's own package.json, which a bundle has not got.
    transform: { define: { 'process.env.OCLIF_DISABLE_ENGINE_WARNING': '"true"' } },
    // `builtFile` counts on lying one folder down.
    output: { dir: 'dist', chunkFileNames: 'chunks/[name].js', comments: false, ...output },
  })

for (const worker of WORKERS)
  await bundle([worker], { format: 'cjs', entryFileNames: '[name].cjs', codeSplitting: false })
const { output } = await bundle(ENTRIES, { codeSplitting: { groups: [{ name: 'engine', test: ENGINE }] } })

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'))
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
  return `${name} ${version}\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : license}`
}

const modules = output.flatMap(({ moduleIds = [] }) => moduleIds).map((id) => id.replaceAll('\\', '/'))
const folders = modules.flatMap((id) => id.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [])
// The project itself may lie in a node_modules, while npm builds it there.
const packages = [...new Set(folders)].filter((folder) => folder.length > process.cwd().length)
writeFileSync('dist/chunks/LICENSES.txt', packages.sort().map(licenceOf).join('\n\n'))
