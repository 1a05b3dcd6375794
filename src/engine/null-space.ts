import type { Backend } from '../backends/backend.js'
import type { Scalar, Vector } from '../backends/handles.js'
import { type LinearOperator, operatorOn } from '../operators/operator.js'
import type { NearNullSpace } from '../preconditioners/amg/near-null-space.js'
import { KrylovError } from '../runtime/errors.js'
import type { Scope } from '../runtime/scope.js'
import { ownUnusedUnknowns } from '../sparse/distributed/analysis.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import { type FloatingParts, floatingParts } from '../sparse/distributed/floating-parts.js'
import { ownRows, wholeLargest } from '../sparse/distributed/whole.js'
import { NullBasis } from '../sparse/null-basis.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { inField, magnitudeAt } from '../sparse/values.js'
import type { NormalisedMatrix } from './normalised-matrix.js'

/** The share of each row's largest entry that a null vector leaves: at most, as files round, and by assembly alone. */
const LEFT = { printed: 1e-5, assembled: 1e-11 }
/** Each vector that the steps are kept clear of costs two passes. With more, x is cleared only when it is checked. */
const MOST_IN_STEPS = 12

export type NullSpaceChoice = 'auto' | 'none' | 'constant' | readonly HostVector[]

/** A matrix and what is known of its null vectors. */
export interface System {
  readonly matrix: NormalisedMatrix
  readonly nullSpace: NullSpace | undefined
  /** Unless the null space was named. */
  readonly floating: FloatingParts | undefined
}

export async function loadNullSpace(
  scope: Scope,
  matrix: NormalisedMatrix,
  choice: NullSpaceChoice,
  modes?: NearNullSpace,
): Promise<System> {
  const floating = choice === 'auto' && !(await matrix.isSurelyGrounded()) ? floatingParts(matrix.share) : undefined
  // Complex vectors are of use only once the matrix has been loaded as complex too.
  const fits = typeof choice === 'string' || choice.every(({ field }) => field === 'real' || matrix.field === field)
  return { matrix, floating, nullSpace: fits ? await NullSpace.of(scope, matrix, choice, floating, modes) : undefined }
}

/** Vectors that the matrix takes to zero. */
export class NullSpace {
  /** Whether they are null vectors to double precision, and not just to the digits of a file. */
  exact = true
  private readonly basis: NullBasis
  private readonly inSteps: Vector[] = []
  private readonly backend: Backend
  private readonly coefficient: Scalar

  private constructor(
    private readonly matrix: NormalisedMatrix,
    scope: Scope,
    readonly origin: 'detected' | 'constant' | 'given',
    floating?: FloatingParts,
  ) {
    const { share, field, backends } = matrix
    const labels = floating?.labels ?? new Int32Array(share.block.rows)
    this.basis = new NullBasis(share.communicator, field, labels, floating?.parts.length ?? 1)
    this.backend = backends.main
    this.coefficient = this.backend.scalars(scope)
  }

  /** `modes` may have a free body's translations and rotations. */
  static async of(
    scope: Scope,
    matrix: NormalisedMatrix,
    choice: NullSpaceChoice,
    floating: FloatingParts | undefined,
    modes: NearNullSpace | undefined,
  ): Promise<NullSpace | undefined> {
    if (choice === 'none' || (choice === 'auto' && !floating)) return undefined
    const origin = choice === 'auto' ? 'detected' : choice === 'constant' ? choice : 'given'
    const space = new NullSpace(matrix, scope, origin, floating)
    if (floating) await space.addFloating(floating, modes)
    else await space.addNamed(typeof choice === 'string' ? [constantVector(matrix)] : choice)
    // Without Aᴴ's null space, an x that is kept from a direction which A does not quite annul cannot meet b.
    if (space.dimension === 0 || (floating && !space.exact && !space.twoSided)) return undefined
    for (const values of space.dimension <= MOST_IN_STEPS ? space.basis.vectors() : []) {
      const vector = space.backend.vector(scope, matrix.working.domain)
      space.backend.write(values, vector)
      space.inSteps.push(vector)
    }
    return space
  }

  get dimension(): number {
    return this.basis.dimension
  }

  /** Whether it is the null space of Aᴴ as well, so that b must be clear of it. */
  get twoSided(): boolean {
    const { asymmetry, kind } = this.matrix.analysis.symmetry
    return !asymmetry || (kind === 'symmetric' && this.origin !== 'given')
  }

  /** Whether Ax has a part along it, which the iteration has to leave out. */
  get leaks(): boolean {
    return this.twoSided && !this.exact
  }

  /** Takes it out of a vector on the host. */
  clear(values: Float64Array): void {
    this.basis.clear(values)
  }

  /** The norm of what that would take out of each part. */
  sizesIn(values: Float64Array): number[] {
    return this.basis.sizesIn(values)
  }

  /** The same map with its results cleared, so that no iterate drifts along the null space. */
  clearing(operator: LinearOperator): LinearOperator {
    const { backend, coefficient } = this
    return operatorOn(operator.domain, (x, y) => {
      operator.apply(x, y)
      for (const vector of this.inSteps) {
        backend.dot(vector, y, coefficient)
        backend.axpby({ minus: coefficient }, vector, 1, y)
      }
    })
  }

  private async addNamed(columns: readonly HostVector[]): Promise<void> {
    for (const [index, column] of columns.entries()) {
      const values = this.normalised(column)
      const [left] = await this.leftOf(values)
      if (!(left <= LEFT.printed)) {
        const name = this.origin === 'given' ? `Column ${index + 1} of the null space` : 'The constant vector'
        const cause = `A times it leaves ${left.toExponential(1)} of a row's largest entry`
        throw new KrylovError('bad-vector', `${name} is not a null vector: ${cause}. Check --null-space.`)
      }
      this.exact &&= left <= LEFT.assembled
      this.basis.add(values)
    }
  }

  /** A constant on each part, and those of its rigid-body modes that A annuls. Rotations are only as exact as coordinates. */
  private async addFloating({ parts, labels }: FloatingParts, modes: NearNullSpace | undefined): Promise<void> {
    const width = widthOf(this.matrix.field)
    this.exact = parts.every(({ digits }) => !digits)
    const ones: HostVector = { field: 'real', values: new Float64Array(labels.length).fill(1) }
    this.basis.add(inField(ones, this.matrix.field).values)
    const { nodeSize = 0, vectors = [] } = modes ?? {}
    for (const [index, mode] of (nodeSize > 1 ? vectors : []).entries()) {
      const values = this.normalised(mode)
      const left = await this.leftOf(values)
      const translation = index < Math.min(nodeSize, 3)
      const isNull = parts.map(({ digits }, at) => left[at] <= (translation && !digits ? LEFT.assembled : LEFT.printed))
      this.exact &&= isNull.every((holds, at) => !holds || left[at] <= LEFT.assembled)
      this.basis.add(values.map((value, at) => (isNull[labels[Math.floor(at / width)]] ? value : 0)))
    }
  }

  private normalised(column: HostVector): Float64Array {
    const { field, share } = this.matrix
    const size = wholeLargest(share, column.values) || 1
    return inField(column, field).values.map((value) => value / size)
  }

  /** On each part, the largest share of a row's largest entry that is left of A times the vector. */
  private async leftOf(values: Float64Array): Promise<Float64Array> {
    const { share, scale, field } = this.matrix
    const { labels, parts } = this.basis
    const zero = { field, values: new Float64Array(values.length) }
    const { r } = await exactResidual(share, scale, zero, { field, values })
    const weights = await this.matrix.hostWeights()
    const left = new Float64Array(parts)
    for (const [row, part] of labels.entries()) {
      if (part >= 0) left[part] = Math.max(left[part], weights[row] * magnitudeAt(r, row))
    }
    return share.communicator.max(left)
  }
}

/** An unused unknown is left out, so that it stays 0. */
function constantVector({ share, analysis }: NormalisedMatrix): HostVector {
  const values = new Float64Array(share.block.rows).fill(1)
  for (const unknown of ownUnusedUnknowns(share, analysis)) values[unknown] = 0
  return { field: 'real', values }
}

/** b without what no x can reach: what lies on empty rows, or along a null space of Aᴴ. Without either, b itself. */
export function reachablePart({ matrix: { analysis, share }, nullSpace }: System, b: HostVector): HostVector {
  if (analysis.emptyRows.length === 0 && !nullSpace?.twoSided) return b
  const values = b.values.slice()
  const width = widthOf(b.field)
  for (const row of ownRows(share, analysis.emptyRows)) values.fill(0, width * row, width * (row + 1))
  if (nullSpace?.twoSided) nullSpace.clear(values)
  return { field: b.field, values }
}
