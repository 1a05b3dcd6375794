import type { CsrMatrix } from './types.js'

/** Whether these arrays of two matrices hold the same numbers. */
export function sameArrays(a: CsrMatrix, b: CsrMatrix, names: readonly ('rowPtr' | 'colIdx' | 'values')[]): boolean {
  return names.every((name) => sameValues(a[name], b[name]))
}

export function sameValues(first: ArrayLike<number>, second: ArrayLike<number>): boolean {
  let at = first === second ? first.length : 0
  while (at < first.length && first[at] === second[at]) at++
  return at === first.length && at === second.length
}
