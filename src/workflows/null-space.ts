import type { Backend } from '../backends/backend.js'
import type { Scalar, Vector } from '../backends/handles.js'
import type { Preconditioner } from '../preconditioners/preconditioner.js'
import { KrylovError } from '../runtime/errors.js'
import { type Scope, withScope } from '../runtime/scope.js'
import { unusedUnknowns } from '../sparse/analysis.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { inField, norm2 } from '../sparse/values.js'
import type { Operator } from './operator.js'

/** A vector that is given for the null space may leave this share of each row's largest entry: files round. */
const NULL_ENOUGH = 1e-5
/** With less than this share of its norm left, a vector is a combination of those before it. */
const DEPENDENT = 1e-7

export type NullSpaceChoice = 'auto' | 'none' | 'constant' | readonly HostVector[]

/** Orthonormal vectors on one backend. */
class Basis {
  readonly vectors: Vector[] = []
  private readonly share: Scalar

  constructor(
    private readonly backend: Backend,
    scope: Scope,
  ) {
    this.share = backend.scalars(scope)
  }

  /** Takes them out of v. */
  clear(v: Vector): void {
    for (const vector of this.vectors) {
      this.backend.dot(vector, v, this.share)
      this.backend.axpby({ minus: this.share }, vector, 1, v)
    }
  }
}

/** Vectors that the matrix takes to zero. */
export class NullSpace {
  private readonly exact: Basis
  private readonly working: Basis

  private constructor(
    private readonly operator: Operator,
    scope: Scope,
    readonly origin: 'detected' | 'constant' | 'given',
  ) {
    this.exact = new Basis(operator.hardware.checker, scope)
    this.working = new Basis(operator.hardware.worker, scope)
  }

  static async load(scope: Scope, operator: Operator, choice: NullSpaceChoice): Promise<NullSpace | undefined> {
    if (choice === 'none' || (choice === 'auto' && !operator.analysis.rowsSumToZero)) return undefined
    const space = new NullSpace(
      operator,
      scope,
      choice === 'auto' ? 'detected' : choice === 'constant' ? choice : 'given',
    )
    const columns = typeof choice === 'string' ? [constantVector(operator)] : choice
    for (const [index, column] of columns.entries()) await space.add(scope, column, index)
    return space.dimension > 0 ? space : undefined
  }

  get dimension(): number {
    return this.exact.vectors.length
  }

  /** Whether it is the null space of Aᴴ as well, so that b must be clear of it. */
  get twoSided(): boolean {
    const { asymmetry, kind } = this.operator.analysis.symmetry
    return !asymmetry || (kind === 'symmetric' && this.origin !== 'given')
  }

  /** Takes it out of a vector of the checker. Twice, as one that lay nearly within it would keep its rounding error. */
  clear(v: Vector): void {
    this.exact.clear(v)
    this.exact.clear(v)
  }

  /** M with its results cleared, so that no iterate drifts along the null space. */
  clearing(M: Preconditioner): Preconditioner {
    return {
      apply: (r, z) => {
        M.apply(r, z)
        this.working.clear(z)
      },
    }
  }

  private async add(scope: Scope, column: HostVector, index: number): Promise<void> {
    const { hardware, host, exactSpace, workingSpace } = this.operator
    const { checker, worker } = hardware
    const largest = column.values.reduce((most, part) => Math.max(most, Math.abs(part)), 0) || 1
    const vector = checker.vector(scope, exactSpace)
    checker.write(
      inField(column, host.field).values.map((part) => part / largest),
      vector,
    )
    if (this.origin !== 'detected') await this.requireNull(vector, index)
    const before = await measure(checker, (out) => checker.dot(vector, vector, out))
    this.clear(vector)
    const squares = await measure(checker, (out) => checker.dot(vector, vector, out))
    if (squares <= DEPENDENT ** 2 * before) return

    checker.axpby(1 / Math.sqrt(squares), vector, 0, vector)
    const rounded = workingSpace.type === exactSpace.type ? vector : worker.vector(scope, workingSpace)
    await hardware.toWorker(vector, rounded)
    this.exact.vectors.push(vector)
    this.working.vectors.push(rounded)
  }

  private requireNull(vector: Vector, index: number): Promise<void> {
    const { hardware, exact, exactSpace, rowWeights } = this.operator
    const { checker } = hardware
    return withScope(async (scratch) => {
      const image = checker.vector(scratch, exactSpace)
      checker.multiply(exact, vector, image)
      checker.pointwise(rowWeights, image, image)
      const left = await measure(checker, (out) => checker.maxAbs(image, out))
      if (left <= NULL_ENOUGH) return
      const name = this.origin === 'given' ? `Column ${index + 1} of the null space` : 'The constant vector'
      const cause = `A times it leaves ${left.toExponential(1)} of a row's largest entry`
      throw new KrylovError('bad-vector', `${name} is not a null vector: ${cause}. Check --null-space.`)
    })
  }
}

/** The real part of the scalar that `compute` leaves. */
export function measure(backend: Backend, compute: (out: Scalar) => void): Promise<number> {
  return withScope(async (scope) => {
    const out = backend.scalars(scope)
    compute(out)
    return (await backend.readScalars(out, 1))[0]
  })
}

/** An unused unknown is left out, so that it stays 0. */
function constantVector({ host, analysis }: Operator): HostVector {
  const values = new Float64Array(host.rows).fill(1)
  for (const unknown of unusedUnknowns(host, analysis)) values[unknown] = 0
  return { field: 'real', values }
}

/** b in two orthogonal parts, of which no x can reach the second. */
export interface Split {
  readonly reachable: HostVector
  /** The norm of the rest: what lies on empty rows, or along a null space of Aᴴ. */
  readonly outside: number
}

/** Nothing, if the matrix gives no reason to think that any of b is out of reach. */
export async function splitRhs(operator: Operator, b: HostVector): Promise<Split | undefined> {
  const { analysis, nullSpace, hardware, exactSpace } = operator
  if (analysis.emptyRows.length === 0 && !nullSpace?.twoSided) return undefined
  const values = b.values.slice()
  const width = widthOf(b.field)
  for (const row of analysis.emptyRows) values.fill(0, width * row, width * (row + 1))
  if (nullSpace?.twoSided) {
    await withScope(async (scope) => {
      const vector = hardware.checker.vector(scope, exactSpace)
      hardware.checker.write(values, vector)
      nullSpace.clear(vector)
      await hardware.checker.read(vector, values)
    })
  }
  return { reachable: { field: b.field, values }, outside: norm2(b.values.map((part, at) => part - values[at])) }
}
