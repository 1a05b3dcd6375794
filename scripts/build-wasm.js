// Compiles the AssemblyScript under src/ to dist/wasm. With names as arguments, only those modules.
import asc from 'assemblyscript/asc'
import binaryen from 'assemblyscript/binaryen'

const CPU = 'src/backends/cpu/kernels'
const SETUP = 'src/backends/cpu/setup/kernels'
const DIRECT = 'src/backends/cpu/direct/kernels'
const ORDERINGS = 'src/backends/cpu/orderings/kernels'

/** The solver kernels are one source, compiled once for each value type against that field's arithmetic. */
const solverKernels = (entry, field, single, folder = CPU) => [
  `${folder}/${entry}.ts`,
  ...['--lib', `${CPU}/fields/packs.ts,${CPU}/fields/${field}.ts`, '--use', `SINGLE=${Number(single)}`],
  ...['--enable', 'threads', '--sharedMemory', '--maximumMemory', '65536'],
  ...['--disableWarning', '112'], // It takes helpers that pass v128 for exports to JavaScript.
]

const directKernels = (field, single) => [...solverKernels('index', field, single, DIRECT), '--enable', 'relaxed-simd']

const MODULES = {
  f32: solverKernels('index', 'real', true),
  f64: solverKernels('index', 'real', false),
  c64: solverKernels('index', 'complex', true),
  c128: solverKernels('index', 'complex', false),
  scalars: solverKernels('scalars', 'complex', false),
  'setup-real': solverKernels('index', 'real', false, SETUP),
  'setup-complex': solverKernels('index', 'complex', false, SETUP),
  'direct-f32': directKernels('real', true),
  'direct-f64': directKernels('real', false),
  'direct-c64': directKernels('complex', true),
  'direct-c128': directKernels('complex', false),
  orderings: [`${ORDERINGS}/index.ts`, '--enable', 'threads', '--sharedMemory', '--maximumMemory', '65536'],
  sparse: ['src/sparse/kernels/index.ts'],
  scan: ['src/formats/kernels/scan.ts', '--enable', 'threads', '--sharedMemory', '--maximumMemory', '65536'],
  print: ['src/formats/kernels/print.ts'],
}

const COMMON = ['-O3', '--noAssert', '--runtime', 'stub', '--enable', 'simd', '--importMemory', '--initialMemory', '1']

/** Large functions that many solves never call. V8 compiles each only when it is first called. */
const KEPT_APART = ['multiplyHalfRun', 'factorBlocks', 'multiplyByColumns', 'restrictRows', 'prolongRows']

// V8 does not inline WebAssembly calls, and `@inline` on a function is not TypeScript that the linter can parse. But V8
// optimises a function only for its next call, so a kernel that is called once must not swallow the loops that it runs.
const inlineUpTo = (size) => ({
  afterCompile(module) {
    for (const name of KEPT_APART) {
      binaryen.setPassArgument('no-inline', `*/${name}`)
      module.runPasses(['no-inline'])
    }
    binaryen.setAlwaysInlineMaxSize(size)
    binaryen.setOneCallerInlineMaxSize(size)
    module.runPasses(['inlining-optimizing'])
  },
})

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MODULES)
for (const name of names) {
  const { error } = await asc.main([...MODULES[name], ...COMMON, '--outFile', `dist/wasm/${name}.wasm`], {
    stderr: process.stderr,
    transforms: name === 'orderings' ? [] : [inlineUpTo(name.startsWith('direct') ? 90 : 4000)],
  })
  if (error) throw error
  // The compiler remembers each --lib file for the life of the process.
  for (const library of ['packs', 'real', 'complex']) delete asc.libraryFiles[library]
}
