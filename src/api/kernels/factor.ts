import { isDeepStrictEqual } from 'node:util'
import type { FactorKind, Factor as Stored, ValueType } from '../../backends/handles.js'
import { KrylovError } from '../../runtime/errors.js'
import { Pacer } from '../../runtime/pacer.js'
import { withScope } from '../../runtime/scope.js'
import { locate } from '../../sparse/search.js'
import { mirrorTriangle, storeDiagonal } from '../../sparse/transforms.js'
import { type CsrMatrix, type Sparsity, widthOf } from '../../sparse/types.js'
import { requireFinite, requireSameType } from './checks.js'
import { type Home, Lifetime } from './lifetime.js'
import { sourceOf } from './source.js'
import type { BackendFactor, BackendMatrix, BackendVector } from './types.js'
import { Vector } from './vector.js'
import { onWholes } from './views.js'

/** With a `side`, the factor is of that triangle alone, whose ILU0 is exact. */
export interface FactorSpec {
  readonly kind: FactorKind
  readonly side?: 'lower' | 'upper'
  readonly unit?: boolean
}

/** What a factor needs of a matrix. */
interface Origin {
  readonly home: Home
  readonly type: ValueType
  readonly blockSize: number
  readonly host: CsrMatrix
}

export class Factor<Type extends ValueType> implements BackendFactor<Type> {
  readonly home: Home
  readonly type: ValueType
  private readonly lifetime: Lifetime
  private readonly blockSize: number
  private readonly pattern: Sparsity
  /** Absent if there are no rows. */
  private stored: Stored | undefined
  private state: 'ready' | 'being updated' | 'spoiled by a failed update' = 'ready'

  private constructor(
    { home, type, blockSize, host }: Origin,
    private readonly spec: FactorSpec,
    private readonly checkMatrix: (A: unknown) => Origin,
  ) {
    this.home = home
    this.type = type
    this.lifetime = new Lifetime('This factor has been freed.', home.lifetime)
    this.blockSize = blockSize
    this.pattern = patternOf(host)
  }

  static async from<Type extends ValueType>(
    origin: Origin,
    spec: FactorSpec,
    shift: number,
    checkMatrix: (A: unknown) => Origin,
  ): Promise<Factor<Type>> {
    requireFinite('shift', shift)
    const factor = new Factor<Type>(origin, spec, checkMatrix)
    await factor.lifetime.build(() => factor.factorize(origin.host, shift))
    return factor
  }

  describe(): string {
    const { kind, side } = this.spec
    const what = side ? `${side} triangle` : `${kind} factor`
    return `${what} of ${this.pattern.rows} ${this.type} rows on ${this.home.backend.name}`
  }

  free(): void {
    this.lifetime.end()
  }

  solve(r: BackendVector<Type>, z: BackendVector<Type>): void {
    const { home, stored, pattern } = this
    this.lifetime.check()
    if (this.state !== 'ready') throw new KrylovError('bad-argument', `This factor is ${this.state}.`)
    const [input, output] = [Vector.checked('r', r, this, pattern.rows), Vector.checked('z', z, this, pattern.rows)]
    if (stored) onWholes(home, input.view, output.view, (from, to) => home.backend.solveFactor(stored, from, to))
  }

  async update(A: BackendMatrix<Type>, { shift = 0 } = {}): Promise<void> {
    const { type, host } = this.checkMatrix(A)
    requireSameType('A', type, this.type)
    requireFinite('shift', shift)
    if (this.state === 'being updated') throw new KrylovError('bad-argument', `This factor is ${this.state}.`)
    if (!isDeepStrictEqual(patternOf(host), this.pattern)) {
      throw new KrylovError('bad-matrix', 'A must have the pattern that this factor was analysed for.')
    }
    this.state = 'being updated'
    await this.lifetime
      .use(() => this.factorize(host, shift))
      .catch((error: unknown) => {
        this.state = 'spoiled by a failed update'
        throw error
      })
    this.state = 'ready'
  }

  private factorize(host: CsrMatrix, shift: number): Promise<void> {
    const { home, spec, type, blockSize } = this
    const pacer = new Pacer()
    return withScope(async (scratch) => {
      if (host.rows === 0) return
      const matrix = await matrixToFactor(host, spec, pacer)
      const source = await sourceOf(home, scratch, matrix, blockSize, spec.kind === 'ic0')
      this.stored ??= await home.backend.analyse(this.lifetime.scope, source, spec.kind, type, pacer)
      const badRow = await home.backend.factorize(source, shift, this.stored, pacer)
      if (badRow === undefined) return
      const fault = spec.kind === 'ic0' ? 'not positive' : 'zero'
      throw new KrylovError('zero-pivot', `The pivot of row ${badRow + 1}, counting from 1, is ${fault}.`)
    })
  }
}

function patternOf({ rows, cols, rowPtr, colIdx }: Sparsity): Sparsity {
  return { rows, cols, rowPtr, colIdx }
}

async function matrixToFactor(host: CsrMatrix, { kind, side, unit }: FactorSpec, pacer: Pacer): Promise<CsrMatrix> {
  const mirror = kind === 'ic0' ? 'hermitian' : undefined
  const part = side || mirror ? await mirrorTriangle(host, side ?? 'lower', mirror, pacer) : host
  const missing: number[] = []
  for (let row = 0; row < part.rows; row++) if (locate(part, row, row) < 0) missing.push(row)
  const matrix = await storeDiagonal(part, missing, pacer)
  const one = [1, 0].slice(0, widthOf(matrix.field))
  for (let row = 0; unit && row < matrix.rows; row++) matrix.values.set(one, one.length * locate(matrix, row, row))
  return matrix
}
