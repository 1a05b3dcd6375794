// What the backend refuses. gpu.js itself would give a wrong answer and no error.
import { KrylovError } from '../../runtime/errors.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { VALUE_TYPES, type ValueType } from '../handles.js'

/** Kernels count in single precision. So many values also fit the 128 MiB buffer that every WebGPU device allows. */
export const MAX_COUNT = 2 ** 24
/** One thread adds up a row. A much longer one would outlast the time that a GPU's driver gives a launch. */
export const MAX_ROW = 2 ** 20

const ELSEWHERE = 'Use --backend cpu, cuda or opencl.'

export function requireType(type: ValueType): void {
  if (type === 'f32') return
  const message =
    VALUE_TYPES[type].field === 'complex'
      ? `The gpujs backend has no complex values. ${ELSEWHERE}`
      : 'The gpujs backend has no double precision. Use --precision mixed, which gives an answer as accurate.'
  throw new KrylovError('bad-option', message)
}

export function requireCount(count: number, what: string, limit = MAX_COUNT): void {
  if (count <= limit) return
  const [most, found] = [limit, count].map((number) => number.toLocaleString('en-US'))
  throw new KrylovError('too-large', `The gpujs backend takes at most ${most} ${what}, not ${found}. ${ELSEWHERE}`)
}

export function requireFit({ rows, cols, field, rowPtr }: CsrMatrix): void {
  if (field === 'complex') requireType('c64')
  requireCount(Math.max(rows, cols), 'rows or columns')
  requireCount(rowPtr[rows], 'stored entries')
  for (let row = 0; row < rows; row++) {
    const length = rowPtr[row + 1] - rowPtr[row]
    if (length > MAX_ROW) requireCount(length, `entries in row ${row + 1}`, MAX_ROW)
  }
}
