import type { Backend } from '../backends/backend.js'
import { type Matrix, type Source, type Space, type Vector, valueTypeOf } from '../backends/handles.js'
import type { Pacer } from '../runtime/pacer.js'
import { Scope } from '../runtime/scope.js'
import type { Analysis } from '../sparse/analysis.js'
import { type CsrMatrix, widthOf } from '../sparse/types.js'
import { exponentOf } from '../sparse/values.js'
import type { Stopwatch } from './stopwatch.js'

/**
 * The user's matrix on a backend, as Â = sign·2^−exponent·A. The power of two changes no digit, and brings the entries
 * near 1, where their squares neither overflow nor underflow. The sign makes a negative definite matrix positive.
 */
export class Operator {
  readonly exponent: number
  readonly sign: 1 | -1
  readonly source: Source
  /** Where residuals are checked: always in double precision. */
  readonly exactSpace: Space
  /** Where the iteration runs. */
  readonly workingSpace: Space
  exact!: Matrix
  working!: Matrix
  /** D = 1/(each row's largest magnitude), in `exactSpace`. */
  rowWeights!: Vector

  private readonly scope = new Scope()
  private readonly staging = new Scope()
  private onStage: Source | undefined

  private constructor(
    readonly backend: Backend,
    readonly host: CsrMatrix,
    readonly analysis: Analysis,
    precision: 'single' | 'double',
  ) {
    const { symmetry, diagonalSign, rowMaxRange } = analysis
    this.exponent = Math.round((exponentOf(rowMaxRange[0]) + exponentOf(rowMaxRange[1])) / 2)
    this.sign = !symmetry.asymmetry && diagonalSign < 0 ? -1 : 1
    this.source = { host, scale: this.sign * 2 ** -this.exponent, hermitian: symmetry.exact }
    this.exactSpace = { length: host.rows, type: valueTypeOf(host.field, 'double') }
    this.workingSpace =
      precision === 'double' ? this.exactSpace : { length: host.rows, type: valueTypeOf(host.field, precision) }
  }

  static async load(
    backend: Backend,
    host: CsrMatrix,
    analysis: Analysis,
    precision: 'single' | 'double',
    { pacer, stopwatch }: { pacer: Pacer; stopwatch: Stopwatch },
  ): Promise<Operator> {
    const operator = new Operator(backend, host, analysis, precision)
    const { scope, exactSpace, workingSpace } = operator
    try {
      stopwatch.enter('init')
      await Promise.all([backend.load(exactSpace.type), backend.load(workingSpace.type)])
      stopwatch.enter('setup')
      const staged = await operator.staged(pacer)
      operator.exact = await backend.matrix(scope, staged, exactSpace.type, pacer)
      operator.working =
        precision === 'double' ? operator.exact : await backend.matrix(scope, staged, workingSpace.type, pacer)
      operator.rowWeights = operator.rowSizes(scope, exactSpace, 'inverse')
      return operator
    } catch (error) {
      operator.dispose()
      throw error
    }
  }

  /** The matrix within reach of set-up. On a GPU that is a second copy, so it stays only until `unstage`. */
  async staged(pacer: Pacer): Promise<Source> {
    this.onStage ??= await this.backend.stage(this.staging, this.source, pacer)
    return this.onStage
  }

  unstage(): void {
    this.onStage = undefined
    this.staging.clear()
  }

  /** A vector of the largest magnitude in each row of Â, or of its inverse. An empty row has 1. */
  rowSizes(scope: Scope, space: Space, form: 'plain' | 'inverse'): Vector {
    const { rowMax } = this.analysis
    const width = widthOf(this.host.field)
    const scale = Math.abs(this.source.scale)
    const values = new Float64Array(width * rowMax.length)
    for (let row = 0; row < rowMax.length; row++) {
      const size = scale * rowMax[row] || 1
      values[width * row] = form === 'plain' ? size : 1 / size
    }
    const vector = this.backend.vector(scope, space)
    this.backend.write(values, vector)
    return vector
  }

  dispose(): void {
    this.unstage()
    this.scope.clear()
  }
}
