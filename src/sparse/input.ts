// Matrices and vectors as programs hand them in: checked, and never modified.
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { assemble } from './assembly/assemble.js'
import { ascends } from './assembly/rows.js'
import { expandRows } from './transforms.js'
import { type CsrMatrix, type HostVector, MAX_INDEX } from './types.js'

export interface ComplexNumber {
  readonly re: number
  readonly im: number
}

/** Real numbers; complex ones interleaved, so twice as many; or any mixture of numbers and `{ re, im }`. */
export type Values = ArrayLike<number | ComplexNumber>

export interface CsrInput {
  readonly rows: number
  readonly cols: number
  readonly rowPtr: ArrayLike<number>
  readonly colIdx: ArrayLike<number>
  readonly values: Values
}

export interface TripletInput {
  readonly rows: number
  readonly cols: number
  readonly rowIdx: ArrayLike<number>
  readonly colIdx: ArrayLike<number>
  readonly values: Values
}

/** A dense or sparse mathjs `Matrix`. */
export interface MathjsMatrix {
  size(): number[]
  storage(): string
  toJSON(): unknown
  toArray(): unknown
}

export type MatrixInput = CsrInput | TripletInput | MathjsMatrix
export type VectorInput = Values | MathjsMatrix
export type VectorList = readonly VectorInput[]

/** Where each of a program's values belongs. Exactly one of `rowPtr` and `rowIdx` is given. */
export interface Pattern {
  readonly rows: number
  readonly cols: number
  readonly rowPtr?: Int32Array
  readonly rowIdx?: Int32Array
  readonly colIdx: Int32Array
}

function badMatrix(message: string): KrylovError {
  return new KrylovError('bad-matrix', message)
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value)
}

function isMathjs(value: unknown): value is MathjsMatrix {
  return typeof (value as Partial<MathjsMatrix> | undefined)?.storage === 'function'
}

/** Whether it holds vectors, where a vector would hold numbers. */
export function isVectorList(value: VectorInput | VectorList | undefined): value is VectorList {
  return Array.isArray(value) && (isList(value[0]) || isMathjs(value[0]))
}

export function requireShape(rows: number, cols: number): void {
  if ([rows, cols].every((size) => Number.isInteger(size) && size >= 0 && size <= MAX_INDEX)) return
  throw badMatrix(`rows and cols must be whole numbers from 0 to ${MAX_INDEX}, not ${rows} and ${cols}.`)
}

/** Splits a matrix into its checked pattern and its unchecked values. The pattern may share the input's arrays. */
export function splitMatrix(input: MatrixInput): { pattern: Pattern; values: Values } {
  if (isMathjs(input)) return splitMatrix(fromMathjs(input))
  if (typeof input !== 'object' || input === null || !('rowPtr' in input || 'rowIdx' in input)) {
    throw badMatrix(
      'A must be CSR { rows, cols, rowPtr, colIdx, values }, triplets { rows, cols, rowIdx, colIdx, values } or a ' +
        'mathjs matrix.',
    )
  }
  const { rows, cols, values } = input
  requireShape(rows, cols)
  const colIdx = indices('colIdx', input.colIdx, cols)
  const count = colIdx.length
  if (!('rowPtr' in input)) {
    const rowIdx = indices('rowIdx', input.rowIdx, rows)
    if (rowIdx.length !== count) throw badMatrix(`rowIdx has ${rowIdx.length} entries, but colIdx has ${count}.`)
    return { pattern: { rows, cols, rowIdx, colIdx }, values }
  }
  const rowPtr = indices('rowPtr', input.rowPtr, count + 1)
  if (rowPtr.length !== rows + 1 || rowPtr[0] !== 0 || rowPtr[rows] !== count || !neverFalls(rowPtr)) {
    throw badMatrix(`rowPtr must have ${rows + 1} entries that rise from 0 to ${count}, the length of colIdx.`)
  }
  return { pattern: { rows, cols, rowPtr, colIdx }, values }
}

/** Canonical CSR. It shares the arrays given if they are that already. */
export async function joinMatrix(pattern: Pattern, values: HostVector, pacer: Pacer): Promise<CsrMatrix> {
  const { rows, cols, rowPtr, colIdx } = pattern
  if (rowPtr && isCanonical(rowPtr, colIdx)) return { rows, cols, rowPtr, colIdx, ...values }
  const rowIdx = rowPtr ? expandRows(rowPtr) : (pattern.rowIdx as Int32Array)
  return assemble({ rows, cols, rowIdx, colIdx, ...values }, pacer)
}

export function matrixValues({ colIdx }: Pattern, input: Values): HostVector {
  return hostValues("The matrix's values", 'bad-matrix', input, colIdx.length)
}

export function toVector(name: string, input: VectorInput, length: number): HostVector {
  if (!isMathjs(input)) return hostValues(name, 'bad-vector', input, length)
  const size = input.size()
  if (size.filter((extent) => extent > 1).length > 1 || Math.max(...size) !== length) {
    throw new KrylovError('size-mismatch', `${name} is ${size.join(' × ')}, but must be a vector of ${length}.`)
  }
  return hostValues(name, 'bad-vector', (input.toArray() as unknown[]).flat(), length)
}

/**
 * This and the other `take` functions check what a program hands in and copy it, so that its arrays may be reused at
 * once.
 */
export function takeMatrix(A: MatrixInput): { pattern: Pattern; values: HostVector } {
  const { pattern, values } = splitMatrix(A)
  const own = { ...pattern }
  for (const key of ['rowPtr', 'rowIdx', 'colIdx'] as const) {
    const indices = pattern[key]
    if (indices && indices === (A as Partial<Pattern>)[key]) own[key] = indices.slice()
  }
  return { pattern: own, values: takeValues(own, values) }
}

export function takeValues(pattern: Pattern, values: Values): HostVector {
  return detached(matrixValues(pattern, values), values)
}

export function takeVector(name: string, vector: VectorInput, rows: number): HostVector {
  return detached(toVector(name, vector, rows), vector)
}

/** Takes one vector, or each in a list. */
export function takeVectors(name: string, given: VectorInput | VectorList, rows: number): HostVector[] {
  if (!isVectorList(given)) return [takeVector(name, given, rows)]
  return Array.from(given, (vector, at) => takeVector(`${name}[${at}]`, vector, rows))
}

/** Checking has made a new array, unless the one given was of the right type. */
function detached(checked: HostVector, given: unknown): HostVector {
  return checked.values === given ? { ...checked, values: checked.values.slice() } : checked
}

function fromMathjs(matrix: MathjsMatrix): TripletInput {
  const size = matrix.size()
  if (size.length !== 2) throw badMatrix(`A mathjs matrix must have two dimensions, not ${size.length}.`)
  const [rows, cols] = size
  if (matrix.storage() === 'sparse') {
    const { index, ptr, values } = matrix.toJSON() as { index: number[]; ptr: number[]; values?: Values }
    return { rows, cols, rowIdx: index, colIdx: expandRows(Int32Array.from(ptr)), values: values ?? index.map(() => 1) }
  }
  const all = (matrix.toArray() as (number | ComplexNumber)[][]).flat()
  const kept = [...all.keys()].filter((position) => all[position] !== 0)
  const rowIdx = kept.map((position) => Math.floor(position / cols))
  return { rows, cols, rowIdx, colIdx: kept.map((position) => position % cols), values: kept.map((at) => all[at]) }
}

function indices(name: string, list: unknown, limit: number): Int32Array {
  if (!isList(list)) throw badMatrix(`${name} must be an array or a typed array.`)
  if (list instanceof Int32Array && areBelow(list, limit)) return list
  for (let k = 0; k < list.length; k++) {
    const index = typeof list[k] === 'bigint' ? Number(list[k]) : (list[k] as number)
    if (!Number.isInteger(index) || index < 0 || index >= limit) {
      throw badMatrix(`${name}[${k}] is ${String(list[k])}, but must be a whole number from 0 to ${limit - 1}.`)
    }
  }
  return Int32Array.from(list, Number)
}

// These two spare large typed arrays the loops that take any list and name the fault, which are several times slower.
function areBelow(list: Int32Array, limit: number): boolean {
  for (let k = 0; k < list.length; k++) if (list[k] < 0 || list[k] >= limit) return false
  return true
}

function areFinite(list: Float64Array): boolean {
  for (let k = 0; k < list.length; k++) if (!Number.isFinite(list[k])) return false
  return true
}

function neverFalls(list: Int32Array): boolean {
  for (let k = 1; k < list.length; k++) if (list[k] < list[k - 1]) return false
  return true
}

function isCanonical(rowPtr: Int32Array, colIdx: Int32Array): boolean {
  for (let row = 0; row + 1 < rowPtr.length; row++) if (!ascends(colIdx, rowPtr[row], rowPtr[row + 1])) return false
  return true
}

export function hostValues(name: string, code: 'bad-matrix' | 'bad-vector', list: unknown, count: number): HostVector {
  if (!isList(list)) throw new KrylovError(code, `${name} must be an array or a typed array.`)
  const boxed = Array.isArray(list) && list.some((entry) => typeof entry === 'object')
  if (list.length !== count && (boxed || list.length !== 2 * count)) {
    const message = `${name}: ${list.length} numbers were given, but ${count} are needed (${2 * count} if complex).`
    throw new KrylovError('size-mismatch', message)
  }
  const parts: ArrayLike<unknown> = boxed
    ? Array.from(list as Values).flatMap((entry) => (typeof entry === 'number' ? [entry, 0] : [entry?.re, entry?.im]))
    : list
  const field = parts.length === count ? 'real' : 'complex'
  if (parts instanceof Float64Array && areFinite(parts)) return { field, values: parts }
  for (let k = 0; k < parts.length; k++) {
    if (Number.isFinite(parts[k])) continue
    const place = `${name}: the entry at index ${boxed ? k >> 1 : k}`
    if (typeof parts[k] === 'number') throw new KrylovError('non-finite-input', `${place} is ${parts[k]}.`)
    throw new KrylovError(code, `${place} is neither a number nor { re, im }.`)
  }
  return { field, values: Float64Array.from(parts as ArrayLike<number>) }
}
