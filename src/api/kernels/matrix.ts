import { type Matrix as Stored, VALUE_TYPES, type ValueType } from '../../backends/handles.js'
import { KrylovError } from '../../runtime/errors.js'
import { Pacer } from '../../runtime/pacer.js'
import { withScope, withScratch } from '../../runtime/scope.js'
import { MAX_BLOCK_SIZE } from '../../sparse/blocks.js'
import { type BsrInput, type BsrMatrix, fromBsr, LAYOUTS, type Layout, toBsr } from '../../sparse/bsr.js'
import { joinMatrix, type MatrixInput, takeMatrix } from '../../sparse/input.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { inField } from '../../sparse/values.js'
import { requireHandle, requireOneOf, requireSameType, requireWhole } from './checks.js'
import { Factor, type FactorSpec } from './factor.js'
import { type Home, Lifetime } from './lifetime.js'
import { sourceOf } from './source.js'
import type { BackendFactor, BackendMatrix, BackendVector, Coefficient } from './types.js'
import { Vector } from './vector.js'
import { onWholes, temporary } from './views.js'

/** The host keeps the entries too: a backend's layout is fit for products alone. */
export class Matrix<Type extends ValueType> implements BackendMatrix<Type> {
  static readonly noun = 'matrix'
  readonly rows: number
  readonly cols: number

  constructor(
    readonly home: Home,
    readonly lifetime: Lifetime,
    readonly type: Type,
    readonly blockSize: number,
    readonly host: CsrMatrix,
    /** Absent if there are no entries. */
    private readonly stored: Stored | undefined,
  ) {
    this.rows = host.rows
    this.cols = host.cols
  }

  static from<Type extends ValueType>(home: Home, type: Type, input: unknown, size?: number): Promise<Matrix<Type>> {
    const lifetime = new Lifetime('This matrix has been freed.', home.lifetime)
    return lifetime.build(async (scope) => {
      const pacer = new Pacer()
      const blockSize = size ?? (input as Partial<BsrInput> | undefined)?.blockSize ?? 1
      const host = ownCopy(await entriesOf(input, pacer), type)
      requireWhole('blockSize', blockSize, 1, MAX_BLOCK_SIZE)
      await home.backend.load(type, blockSize)
      const stored = await withScope(async (scratch) => {
        if (host.colIdx.length === 0) return undefined
        return home.backend.matrix(scope, await sourceOf(home, scratch, host, blockSize, false), type, pacer)
      })
      return new Matrix(home, lifetime, type, blockSize, host, stored)
    })
  }

  describe(): string {
    const { rows, cols, type, blockSize, host, home } = this
    const blocks = blockSize > 1 ? ` in ${blockSize} × ${blockSize} blocks` : ''
    return `${rows} × ${cols} matrix of ${host.colIdx.length} ${type} entries${blocks} on ${home.backend.name}`
  }

  free(): void {
    this.lifetime.end()
  }

  multiply(x: BackendVector<Type>, y: BackendVector<Type>): void {
    const { home, stored } = this
    this.lifetime.check()
    const [input, output] = [Vector.checked('x', x, this, this.cols), Vector.checked('y', y, this, this.rows)]
    if (stored) onWholes(home, input.view, output.view, (from, to) => home.backend.multiply(stored, from, to))
    else output.fill(0)
  }

  multiplyAdd(alpha: Coefficient<Type>, x: BackendVector<Type>, y: BackendVector<Type>): void {
    const { home, lifetime } = this
    lifetime.check()
    const output = Vector.checked('y', y, this, this.rows)
    withScratch((scratch) => {
      const product = new Vector<Type>(home, lifetime, temporary(home, scratch, this.type, this.rows))
      this.multiply(x, product)
      output.axpy(alpha, product)
    })
  }

  async factor(kind: 'ilu0' | 'ic0', { shift = 0 } = {}): Promise<BackendFactor<Type>> {
    requireOneOf('kind', kind, ['ilu0', 'ic0'])
    return this.analyse({ kind }, shift)
  }

  async triangle(
    side: 'lower' | 'upper',
    options: { diagonal?: 'stored' | 'unit' } = {},
  ): Promise<BackendFactor<Type>> {
    const { diagonal = 'stored' } = options
    requireOneOf('side', side, ['lower', 'upper'])
    requireOneOf('diagonal', diagonal, ['stored', 'unit'])
    return this.analyse({ kind: 'ilu0', side, unit: diagonal === 'unit' }, 0)
  }

  async toCsr(): Promise<CsrMatrix> {
    this.lifetime.check()
    return ownCopy(this.host, this.type)
  }

  async toBsr(layout: Layout = 'row-major'): Promise<BsrMatrix> {
    this.lifetime.check()
    requireOneOf('layout', layout, LAYOUTS)
    return toBsr(this.host, this.blockSize, layout, new Pacer())
  }

  private analyse(spec: FactorSpec, shift: number): Promise<BackendFactor<Type>> {
    this.lifetime.check()
    if (this.rows !== this.cols) throw new KrylovError('not-square', `The matrix is ${this.rows} × ${this.cols}.`)
    return Factor.from(this, spec, shift, (other) => requireHandle<Matrix<Type>>('A', other, Matrix))
  }
}

async function entriesOf(input: unknown, pacer: Pacer): Promise<CsrMatrix> {
  if (input instanceof Matrix) return requireHandle<Matrix<ValueType>>('The source', input, Matrix).host
  if ((input as Partial<BsrInput> | undefined)?.blockSize !== undefined) return fromBsr(input as BsrInput, pacer)
  const { pattern, values } = takeMatrix(input as MatrixInput)
  return joinMatrix(pattern, values, pacer)
}

/** A copy that holds just what `type` does. */
function ownCopy(matrix: CsrMatrix, type: ValueType): CsrMatrix {
  const { field, single } = VALUE_TYPES[type]
  if (matrix.field === 'complex') requireSameType('The matrix', 'complex', field)
  const { rows, cols, rowPtr, colIdx, values: given } = inField(matrix, field)
  const values = new Float64Array(single ? new Float32Array(given) : given)
  if (single && !values.every(Number.isFinite)) {
    throw new KrylovError('non-finite-input', `The matrix has an entry too large for ${type}.`)
  }
  return { rows, cols, field, rowPtr: rowPtr.slice(), colIdx: colIdx.slice(), values }
}
