import type { KrylovError } from '../runtime/errors.js'
import { counted, errorAt, type Place } from './messages.js'

/** Refuses anything but one column or one row of `length` values. */
export function requireVectorShape(place: Place, rows: number, cols: number, length: number): void {
  if (rows !== 1 && cols !== 1) throw severalColumns(place, cols)
  if (rows * cols !== length) throw wrongLength(place, counted(rows * cols, 'value'), length)
}

export function severalColumns(place: Place, columns: number, hint = ''): KrylovError {
  const cause = `there are ${columns} columns, but only one vector is read. Put each column in a file of its own.`
  return errorAt(place, cause + hint, 'bad-vector')
}

export function wrongLength(place: Place, found: string, length: number, hint = ''): KrylovError {
  return errorAt(place, `the vector has ${found}, but the system needs ${length}.${hint}`, 'size-mismatch')
}
