// What `openBackend` hands out. These interfaces are public; the classes behind them are not.
import type { ValueType } from '../../backends/handles.js'
import type { BsrInput, BsrMatrix, Layout } from '../../sparse/bsr.js'
import type { ComplexNumber, MatrixInput } from '../../sparse/input.js'
import type { CsrMatrix } from '../../sparse/types.js'

export type { ValueType }

/** Complex values are interleaved. */
export type ArrayOf<Type extends ValueType> = Type extends 'f32' | 'c64' ? Float32Array : Float64Array
export type NumberOf<Type extends ValueType> = Type extends 'f32' | 'f64' ? number : ComplexNumber
/** A number, or a vector of one value that is read when the kernel runs. A term whose coefficient is 0 is not read. */
export type Coefficient<Type extends ValueType> = number | ComplexNumber | BackendVector<Type>

/** Calls that return nothing are enqueued, and run in the order they were made. */
export interface OpenBackend {
  readonly name: string
  readonly device: string
  /** Zeros. */
  vector<Type extends ValueType>(type: Type, length: number): Promise<BackendVector<Type>>
  /** A copy of these numbers. */
  adopt<Type extends ValueType>(type: Type, values: ArrayLike<number>): Promise<BackendVector<Type>>
  /** A copy of these places, which count from `base`: 0 by default. */
  indices(places: ArrayLike<number | bigint> | BackendIndices, options?: { base?: 0 | 1 }): BackendIndices
  /** A copy of a matrix of the host or of any backend. `blockSize` defaults to the source's, and for CSR to 1. */
  matrix<Type extends ValueType>(
    type: Type,
    source: MatrixInput | BsrInput | BackendMatrix,
    options?: { blockSize?: number },
  ): Promise<BackendMatrix<Type>>
  /** Resolves when everything enqueued so far is done. */
  finish(): Promise<void>
  /** Frees every handle, and gives the hardware back. */
  close(): void
}

export interface BackendHandle {
  /** One line: what it is and where it lives. */
  describe(): string
  free(): void
}

export interface BackendIndices extends BackendHandle {
  readonly length: number
  readonly base: 0 | 1
  /** Counting from `base`. */
  read(): Promise<Int32Array>
}

export interface GemvArguments<Type extends ValueType> {
  /** Default: `none`. */
  op?: 'none' | 'transpose' | 'conjugate'
  /** Column-major, `rows` × `cols` before `op`, with its columns `leading` apart: `rows` by default. */
  A: BackendVector<Type>
  rows: number
  cols: number
  leading?: number
  x: BackendVector<Type>
  /** Default: 1. */
  alpha?: Coefficient<Type>
  /** Default: 0. */
  beta?: Coefficient<Type>
}

/** In the formulas, y is this vector. Inputs may overlap it: they count as read before it is written. */
export interface BackendVector<Type extends ValueType = ValueType> extends BackendHandle {
  readonly type: Type
  readonly length: number
  /** The values `start`, `start + stride`, … below `end`, in the same memory. */
  slice(start: number, end?: number, stride?: number): BackendVector<Type>

  write(values: ArrayLike<number>): void
  /** The array holds the values once `finish` has resolved. */
  readInto(array: ArrayOf<Type>): void
  read(): Promise<ArrayOf<Type>>
  /** Reads and frees. */
  release(): Promise<ArrayOf<Type>>
  /** y = x, which may be of any backend and of the other precision. */
  copyFrom(x: BackendVector): void

  fill(value: Coefficient<Type>): void
  /** y = αy */
  scale(alpha: Coefficient<Type>): void
  /** y = αx + y */
  axpy(alpha: Coefficient<Type>, x: BackendVector<Type>): void
  /** y = αy + x */
  aypx(alpha: Coefficient<Type>, x: BackendVector<Type>): void
  /** y = αx + βy */
  axpby(alpha: Coefficient<Type>, x: BackendVector<Type>, beta: Coefficient<Type>): void
  /** y = αx + βy + γz */
  axpbypcz(
    alpha: Coefficient<Type>,
    x: BackendVector<Type>,
    beta: Coefficient<Type>,
    gamma: Coefficient<Type>,
    z: BackendVector<Type>,
  ): void
  /** y = αx + βy, for the sparse x that has these `values` at these distinct `places`. */
  sparseAxpby(
    alpha: Coefficient<Type>,
    values: BackendVector<Type>,
    places: BackendIndices,
    beta: Coefficient<Type>,
  ): void
  /** y = x∘z, or y = x∘y without z. */
  pointwise(x: BackendVector<Type>, z?: BackendVector<Type>): void
  /** Raises each value to this power, a complex one by the principal branch. */
  power(exponent: number): void
  /** y = α·op(A)·x + βy */
  gemv(args: GemvArguments<Type>): void

  /** y[i] = x[places[i]] */
  gather(x: BackendVector<Type>, places: BackendIndices): void
  /** y[places[i]] = x[i], for distinct places. */
  scatter(x: BackendVector<Type>, places: BackendIndices): void
  /** y[p[i]] = x[i], where x is y by default. */
  permute(p: BackendIndices, x?: BackendVector<Type>): void
  /** y[i] = x[p[i]], where x is y by default. */
  permuteBack(p: BackendIndices, x?: BackendVector<Type>): void

  /** yᴴx */
  dot(x: BackendVector<Type>): Promise<NumberOf<Type>>
  /** yᵀx */
  dotUnconjugated(x: BackendVector<Type>): Promise<NumberOf<Type>>
  /** ‖y‖₂, without overflow or underflow on the way. */
  norm(): Promise<number>
  sum(): Promise<NumberOf<Type>>
  /** ‖y‖₁ */
  absSum(): Promise<number>
  /** The largest magnitude and its first index. NaN counts as largest, and an empty vector gives 0 at −1. */
  maxAbs(): Promise<{ value: number; index: number }>
}

export interface BackendMatrix<Type extends ValueType = ValueType> extends BackendHandle {
  readonly type: Type
  readonly rows: number
  readonly cols: number
  readonly blockSize: number
  /** y = Ax */
  multiply(x: BackendVector<Type>, y: BackendVector<Type>): void
  /** y += αAx */
  multiplyAdd(alpha: Coefficient<Type>, x: BackendVector<Type>, y: BackendVector<Type>): void
  /** The incomplete LU or LLᴴ of A + shift·diag(A), in A's blocks. `ic0` reads the lower triangle. */
  factor(kind: 'ilu0' | 'ic0', options?: { shift?: number }): Promise<BackendFactor<Type>>
  /** A's entries on one side of the diagonal, with the diagonal that it stores (the default) or with ones. */
  triangle(side: 'lower' | 'upper', options?: { diagonal?: 'stored' | 'unit' }): Promise<BackendFactor<Type>>
  toCsr(): Promise<CsrMatrix>
  toBsr(layout?: Layout): Promise<BsrMatrix>
}

/** A matrix M that has been analysed for solving. It outlives the matrix that it came from. */
export interface BackendFactor<Type extends ValueType = ValueType> extends BackendHandle {
  /** z = M⁻¹r */
  solve(r: BackendVector<Type>, z: BackendVector<Type>): void
  /** Takes its values from another matrix of the same pattern, keeping the analysis. */
  update(A: BackendMatrix<Type>, options?: { shift?: number }): Promise<void>
}
