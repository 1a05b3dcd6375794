// Single f64 kernels through `openBackend`, beside cuSPARSE and cuBLAS. peers/kernels.cu times the same calls.
import { openBackend, readMatrix } from '../dist/index.js'
import { buildCuda, runPeer, writeForPeers } from './programs.js'
import { markdownTable, median, threeDigits, times } from './table.js'

const CALLS = 20
const BLOCK_SIZE = 3
const LENGTH = 1 << 26
/** The sparse vector has every so manyth place. */
const SPACING = 8
const SHAPES = { square: [8192, 8192], tall: [1 << 21, 32] }

/** For each kernel, its call and the vector that it writes. */
async function prepare(backend, matrix) {
  const filled = async (length) => {
    const vector = await backend.vector('f64', length)
    vector.fill(1)
    return vector
  }
  const [x, y, long, other, values] = await Promise.all(
    [matrix.rows, matrix.rows, LENGTH, LENGTH, LENGTH / SPACING].map(filled),
  )
  const [scalar, blocked] = await Promise.all(
    [1, BLOCK_SIZE].map((blockSize) => backend.matrix('f64', matrix, { blockSize })),
  )
  x.write(Float64Array.from({ length: matrix.rows }, (_, row) => 1 + (row % 7)))
  const factor = await blocked.factor('ilu0')
  const places = backend.indices(Int32Array.from({ length: values.length }, (_, k) => SPACING * k))
  const gemvs = Object.entries(SHAPES).flatMap(([shape, [rows, cols]]) =>
    ['none', 'transpose'].map((op) => {
      const [input, output] = op === 'none' ? [cols, rows] : [rows, cols]
      const [args, result] = [{ op, A: long, rows, cols, x: values.slice(0, input) }, other.slice(0, output)]
      return [`gemv, ${shape}, ${op}`, [() => result.gemv(args), result]]
    }),
  )
  return {
    copy: [() => other.copyFrom(long), other],
    product: [() => scalar.multiply(x, y), y],
    'block product': [() => blocked.multiply(x, y), y],
    'block LU solve': [() => factor.solve(x, y), y],
    ...Object.fromEntries(gemvs),
    'sparse axpby': [() => other.sparseAxpby(2, values, places, 0.5), other],
  }
}

/** Seconds for one call, and the norm that the first leaves in a vector of ones. */
async function measure(backend, [call, result]) {
  result.fill(1)
  call()
  const norm = await result.norm()
  const started = performance.now()
  for (let count = 0; count < CALLS; count++) call()
  await backend.finish()
  return { seconds: (performance.now() - started) / 1000 / CALLS, norm }
}

async function compare(program, source, name, repeat) {
  const matrix = await readMatrix(source)
  const file = writeForPeers(matrix)
  const backend = await openBackend(name)
  const kernels = await prepare(backend, matrix)
  const rows = Object.keys(kernels).map((kernel) => ({ kernel, theirs: [], ours: [] }))
  for (let round = 0; round < repeat; round++) {
    const peerRuns = runPeer(program, [file, CALLS, BLOCK_SIZE, LENGTH, SPACING, ...Object.values(SHAPES).flat()])
    for (const [index, { kernel, theirs, ours }] of rows.entries()) {
      const [peerRun, run] = [peerRuns[index], await measure(backend, kernels[kernel])]
      if (!(Math.abs(run.norm / peerRun.norm - 1) < 1e-9)) throw new Error(`${kernel}: the results differ`)
      theirs.push(peerRun.seconds)
      ours.push(run.seconds)
    }
  }
  backend.close()

  const copyRate = (16 * LENGTH) / Math.min(median(rows[0].theirs), median(rows[0].ours))
  // CSR's values and columns, x and y.
  const productRate = (12 * matrix.colIdx.length + 16 * matrix.rows) / median(rows[1].ours)
  const columns = {
    kernel: ({ kernel }) => kernel,
    'vendor, ms': ({ theirs }) => threeDigits(1000 * median(theirs)),
    'krylov, ms': ({ ours }) => threeDigits(1000 * median(ours)),
    'speed-up': ({ theirs, ours }) => times(median(theirs) / median(ours)),
  }
  return [
    `\`${source}\` on \`${name}\`, ${backend.device}. Medians of ${repeat}.`,
    markdownTable(columns, rows),
    `The quicker copy moves ${threeDigits(copyRate / 1e12)} TB/s, and the product ${threeDigits(productRate / 1e12)} TB/s of CSR.`,
  ].join('\n\n')
}

export async function compareKernels({ matrices = ['elasticity3d:64'], backends = ['cuda'], repeat }) {
  const program = buildCuda('kernels')
  const tables = []
  for (const source of matrices) for (const name of backends) tables.push(await compare(program, source, name, repeat))
  return tables.join('\n\n')
}
