import type { Communicator } from '../runtime/communicator.js'
import type { BlockPattern } from '../sparse/blocks.js'
import type { CsrMatrix, Field } from '../sparse/types.js'

export type ValueType = 'f32' | 'f64' | 'c64' | 'c128'
export type Precision = 'single' | 'double'

export const VALUE_TYPES = {
  f32: { field: 'real', single: true, bytes: 4, epsilon: 2 ** -23 },
  f64: { field: 'real', single: false, bytes: 8, epsilon: 2 ** -52 },
  c64: { field: 'complex', single: true, bytes: 8, epsilon: 2 ** -23 },
  c128: { field: 'complex', single: false, bytes: 16, epsilon: 2 ** -52 },
} as const satisfies Record<ValueType, { field: Field; single: boolean; bytes: number; epsilon: number }>

export function valueTypeOf(field: Field, precision: Precision): ValueType {
  if (field === 'real') return precision === 'single' ? 'f32' : 'f64'
  return precision === 'single' ? 'c64' : 'c128'
}

/** What vectors must share to be combined. They are always in the user's order; a factor keeps its own inside. */
export interface Space {
  /** The length of this rank's part, if the space spans several ranks. */
  readonly length: number
  readonly type: ValueType
  /** The ranks that each have a part of it, and so of any sum over it. */
  readonly ranks?: Communicator
}

export interface Vector {
  readonly space: Space
}

/** The most columns that a multi-vector may have. */
export const MAX_COLUMNS = 1000

export interface MultiVector {
  readonly space: Space
  readonly columns: readonly Vector[]
}

/** A complex double on the backend, whatever the vectors' type. It also stands for the run of scalars it starts. */
export interface Scalar {
  readonly slot: number
}

export const SCALAR_BYTES = 16

export function scalarAt(first: Scalar, index: number): Scalar {
  return { slot: first.slot + index }
}

/** Where column j starts in an upper triangle of scalars packed by columns; also the size of one of order j. */
export function packedOffset(j: number): number {
  return (j * (j + 1)) / 2
}

/** A number fixed when the call is made, or a scalar read when it runs. */
export type Coefficient = number | Scalar | { readonly minus: Scalar }

/** A coefficient as a constant factor and the scalar, if any, that it multiplies. */
export function splitCoefficient(coefficient: Coefficient): [number, Scalar | undefined] {
  if (typeof coefficient === 'number') return [coefficient, undefined]
  return 'minus' in coefficient ? [-1, coefficient.minus] : [1, coefficient]
}

/** A host matrix within reach of a backend's set-up. A backend may add to it. */
export interface Staged {
  readonly host: CsrMatrix
}

/** What a matrix or a factor is built from: `scale` times a staged matrix. */
export interface Source<Own extends Staged = Staged> {
  readonly staged: Own
  readonly scale: number
  /** Whether it equals its conjugate transpose exactly, in pattern and values. */
  readonly hermitian: boolean
  /** Whether it does so up to rounding, and products may take one triangle for both. */
  readonly nearlyHermitian?: boolean
  /** The blocks to store it in, filled up with zeros. Entries outside them are left out. */
  readonly blocks?: BlockPattern
  /** Whether a factor of it is to take its rows in the order of sparse/orderings/color.ts. */
  readonly colored?: boolean
}

/** What is stored of a source: its blocks or, as blocks of size 1, its entries. */
export function patternOf({ staged: { host }, blocks }: Source): BlockPattern {
  return blocks ?? { size: 1, rows: host.rows, cols: host.cols, rowPtr: host.rowPtr, colIdx: host.colIdx }
}

/** A matrix in whatever layout the backend multiplies fastest. */
export interface Matrix {
  readonly rows: number
  readonly cols: number
  readonly type: ValueType
  /** If its products take one triangle of a nearly Hermitian matrix for both: the same matrix with exact products. */
  readonly exact?: Matrix
}

/** A `given` factor was built on the host: its source holds L below the diagonal, D⁻¹ on it and U above it. */
export type FactorKind = 'ic0' | 'ilu0' | 'given'

/** L·D·U on a matrix's pattern, L and U with unit diagonals. For `ic0`, U = Lᴴ and D > 0. Entries may be blocks. */
export interface Factor {
  readonly kind: FactorKind
  readonly space: Space
}

/** A pivot is bad unless it exceeds this share of the diagonal entry it came from: the rest is rounding error. */
export function pivotThreshold(type: ValueType): number {
  return 4 * VALUE_TYPES[type].epsilon
}

/** Recorded calls, ready to be enqueued again. */
export type Replay = () => void
