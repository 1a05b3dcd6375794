// The complete factor, by the multifrontal method: Duff and Reid, The multifrontal solution of indefinite sparse symmetric
// linear equations, ACM TOMS 9 (1983).
//
// A front's columns are eliminated a strip at a time, and pivots are sought only in the strip's diagonal block A₁₁, so the
// fronts never change shape. Column operations on A₁₁ and on its transpose give R₀ and R₁ with R₁ᵀA₁₁R₀ = D, a diagonal.
// They take the place of triangles, exchanges and 2 × 2 pivots alike:
//
//   L₀ = A₂₁R₀    L₁ = A₁₂ᵀR₁    A₂₂ −= L₀D⁻¹L₁ᵀ
//   forward: y = D⁻¹R₁ᵀb₁, b₂ −= L₀y    backward: x₁ = R₀(y − D⁻¹L₁ᵀx₂)
//
// Side 1 is stored only for a general matrix. For a symmetric one it is side 0, and for a Hermitian one its conjugate.
import type { Pacer } from '../runtime/pacer.js'
import type { Scope } from '../runtime/scope.js'
import type { Side } from '../sparse/rearrange.js'
import type { Fronts } from '../sparse/symbolic/fronts.js'
import type { FrontTree } from '../sparse/symbolic/supernodes.js'
import { type Staged, VALUE_TYPES, type ValueType, type Vector } from './handles.js'

/** In the order that kernels number them. A real matrix is never `symmetric`. */
export const FORMS = ['hermitian', 'symmetric', 'general'] as const
export type Form = (typeof FORMS)[number]

export function sidesOf(form: Form): 1 | 2 {
  return form === 'general' ? 2 : 1
}

/** What may be true of a pivot, as bits. Only a Hermitian matrix has negative ones. */
export const PIVOT = { NEGATIVE: 1, RAISED: 2, DEPENDENT: 4 } as const

/**
 * For a pivot d below `tiny`, kernels find the largest magnitudes w₀ and w₁ in its column and its row of the whole front.
 * If d and either of those are at most `vanished`, its row is dependent and d becomes 1. Otherwise |d| is raised to at least
 * tiny·√(w₀w₁), where the change to A equals the rounding error of the growth that d causes. A zero is taken as negative.
 * A null vector that spans the matrix leaves the rounding errors of all its rows in a root front, which has its own limit.
 */
export function pivotLimits(type: ValueType, rows: number): { tiny: number; vanished: number; inRoot: number } {
  const { epsilon } = VALUE_TYPES[type]
  const [tiny, vanished] = [Math.sqrt(epsilon), 64 * epsilon]
  return { tiny, vanished, inRoot: Math.max(vanished, Math.min(rows * epsilon, 0.01 * tiny)) }
}

/** The matrix to factor: `scale` times a staged one, with its diagonal times 1 + `shift`, scaled to entries of about 1 and reordered. */
export interface DirectSource<Own extends Staged = Staged> {
  readonly staged: Own
  /** Unless it is `general`, both orders are the same, and the entries whose column's place is before their row's are not read. */
  readonly form: Form
  readonly scale: number
  readonly shift: number
  readonly rows: Required<Side>
  readonly columns: Required<Side>
}

export interface DirectFactor {
  /** The bits of `PIVOT` for each place. */
  readonly pivots: Uint8Array
  /**
   * Solves for each r, with the sides' scaling and order undone. For one pair, it can be recorded. If it is to be `definite`,
   * y changes sign at the negative pivots between the two sweeps, which puts |D| in the place of D.
   */
  solve(r: readonly Vector[], z: readonly Vector[], definite: boolean): void
}

export interface DirectKernels {
  /** The bytes that a factorization may take, and what has them, for a message. */
  readonly room: { readonly bytes: number; readonly owner: string }
  /** The multiplications that it does while the host orders one entry of a graph. */
  readonly speed: number
  /** Readies the kernels of a value type. */
  load(type: ValueType): Promise<void>
  /** The most that `factor` holds at once. */
  bytes(tree: FrontTree, form: Form, type: ValueType): number
  /** Computes the factor, and reports its progress to the pacer. */
  factor(scope: Scope, fronts: Fronts, source: DirectSource, type: ValueType, pacer: Pacer): Promise<DirectFactor>
  /**
   * A factor in single precision for vectors in double, where single is twice as fast. It resolves to undefined at a
   * pivot that is `tiny` in single.
   */
  factorInSingle?(...operands: Parameters<DirectKernels['factor']>): Promise<DirectFactor | undefined>
}
