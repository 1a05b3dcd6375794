// The kernels that `bench --kernels` times, and the bytes that each must move. All go through the public `openBackend`.
import type { BackendHandle, BackendVector, OpenBackend, ValueType } from '../../api/kernels/types.js'
import { VALUE_TYPES } from '../../backends/handles.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import type { CsrMatrix } from '../../sparse/types.js'

/** Each long vector is larger than a cache. */
const VECTOR_BYTES = 160e6
const INDEX_BYTES = 4
/** The dense matrix is tall and thin, as a Krylov basis is. */
const GEMV_COLUMNS = 32
/** The sparse vector has one value in this many. */
const SPARSITY = 16

export type Call = () => unknown

export interface Trial {
  readonly kernel: string
  /** For the kernels of a sparse matrix. */
  readonly blockSize?: number
  /** What a plain implementation reads and writes, each value once. A backend's own layout may move less. */
  readonly bytes: number
  /** Allocates the operands in `scope`, and gives one call of the kernel. */
  prepare(scope: Scope): Promise<Call>
}

/** The copy comes first: it is what the rest are measured against. */
export function trialsOf(backend: OpenBackend, type: ValueType, host: CsrMatrix, blocks?: BlockPattern): Trial[] {
  const [copy, ...others] = vectorTrials(backend, type)
  const patterns = [{ ...host, size: 1 }, ...(blocks ? [blocks] : [])]
  return [copy, ...patterns.flatMap((pattern) => matrixTrials(backend, type, host, pattern)), ...others]
}

function matrixTrials(backend: OpenBackend, type: ValueType, host: CsrMatrix, pattern: BlockPattern): Trial[] {
  const { size: blockSize, colIdx, rowPtr } = pattern
  const value = VALUE_TYPES[type].bytes
  const stored = colIdx.length * (blockSize ** 2 * value + INDEX_BYTES) + rowPtr.length * INDEX_BYTES
  const product = async (scope: Scope): Promise<Call> => {
    const A = await owned(scope, backend.matrix(type, host, { blockSize }))
    const [x, y] = await ones(scope, backend, type, [host.rows, host.rows])
    return () => A.multiply(x, y)
  }
  const sweeps = async (scope: Scope): Promise<Call> => {
    const A = await owned(scope, backend.matrix(type, host, { blockSize }))
    const factor = await owned(scope, A.factor('ilu0'))
    const [r, z] = await ones(scope, backend, type, [host.rows, host.rows])
    return () => factor.solve(r, z)
  }
  return [
    { kernel: 'product', blockSize, bytes: stored + 2 * host.rows * value, prepare: product },
    { kernel: 'sweeps', blockSize, bytes: stored + 4 * host.rows * value, prepare: sweeps },
  ]
}

function vectorTrials(backend: OpenBackend, type: ValueType): Trial[] {
  const value = VALUE_TYPES[type].bytes
  const length = VECTOR_BYTES / value
  const [rows, cols, count] = [length / GEMV_COLUMNS, GEMV_COLUMNS, length / SPARSITY]
  const elementwise = (
    kernel: string,
    passes: number,
    call: (x: BackendVector, y: BackendVector) => unknown,
  ): Trial => ({
    kernel,
    bytes: passes * VECTOR_BYTES,
    async prepare(scope) {
      const [x, y] = await ones(scope, backend, type, [length, length])
      return () => call(x, y)
    },
  })
  const gemv = (kernel: string, op: 'none' | 'transpose', lengths: number[]): Trial => ({
    kernel,
    bytes: VECTOR_BYTES + (rows + cols) * value,
    async prepare(scope) {
      const [A, x, y] = await ones(scope, backend, type, [length, ...lengths])
      return () => y.gemv({ op, A, rows, cols, x })
    },
  })
  const sparseAxpby = async (scope: Scope): Promise<Call> => {
    const [x, y] = await ones(scope, backend, type, [count, length])
    const places = await owned(scope, backend.indices(new Int32Array(count).map((_, k) => SPARSITY * k)))
    // With a β of any other size, y would overflow or sink among the slow subnormal numbers.
    return () => y.sparseAxpby(0.5, x, places, -1)
  }
  return [
    elementwise('copy', 2, (x, y) => y.copyFrom(x)),
    elementwise('dot', 2, (x, y) => y.dot(x)),
    elementwise('axpy', 3, (x, y) => y.axpy(0.5, x)),
    gemv('gemv', 'none', [cols, rows]),
    gemv('gemv-transposed', 'transpose', [rows, cols]),
    { kernel: 'sparse-axpby', bytes: 2 * VECTOR_BYTES + count * (value + INDEX_BYTES), prepare: sparseAxpby },
  ]
}

async function ones(scope: Scope, backend: OpenBackend, type: ValueType, lengths: number[]): Promise<BackendVector[]> {
  const vectors: BackendVector[] = []
  for (const length of lengths) vectors.push(await owned(scope, backend.vector(type, length)))
  for (const vector of vectors) vector.fill(1)
  return vectors
}

async function owned<Handle extends BackendHandle>(scope: Scope, making: Promise<Handle> | Handle): Promise<Handle> {
  const handle = await making
  scope.defer(() => handle.free())
  return handle
}
