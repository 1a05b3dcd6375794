// The vectors that the smoother cannot reduce, and that every coarse level must therefore be able to represent.
import type { Candidates } from '../../backends/setup.js'
import { ALONE } from '../../runtime/communicator.js'
import { type Field, type HostVector, lengthOf, widthOf } from '../../sparse/types.js'
import { inField, largestOf, magnitudeAt } from '../../sparse/values.js'

/** Each vector scaled to a largest magnitude of 1, over all ranks. */
export function candidatesOf(
  rows: number,
  field: Field,
  nodeSize: number,
  given?: readonly HostVector[],
  ranks = ALONE,
): Candidates {
  if (!given) return { nodeSize, width: nodeSize }
  const vectors = given.flatMap((vector) => (field === 'real' ? bothParts(vector) : [inField(vector, field)]))
  const sizes = ranks.max(Float64Array.from(vectors, largestMagnitude))
  const columns = vectors.map(({ values }, at) => ({ values, size: sizes[at] || 1 }))
  let interleaved: Float64Array | undefined
  return {
    ...{ nodeSize, width: vectors.length, columns },
    get values() {
      interleaved ??= interleave(columns, rows, widthOf(field))
      return interleaved
    },
  }
}

function largestMagnitude(vector: HostVector): number {
  if (vector.field === 'real') return largestOf(vector.values)
  let largest = 0
  for (let row = 0; row < lengthOf(vector); row++) largest = Math.max(largest, magnitudeAt(vector, row))
  return largest
}

/** The scaled columns as one table, row by row. A value has `parts` numbers. */
function interleave(columns: Required<Candidates>['columns'], rows: number, parts: number): Float64Array {
  const width = columns.length
  const all = new Float64Array(parts * width * rows)
  columns.forEach(({ values, size }, column) => {
    for (let row = 0; row < rows; row++) {
      const at = parts * (width * row + column)
      for (let part = 0; part < parts; part++) all[at + part] = values[parts * row + part] / size
    }
  })
  return all
}

/** The real and the imaginary part. If a real matrix takes a complex vector nearly to zero, it does so to both. */
function bothParts(vector: HostVector): HostVector[] {
  if (vector.field === 'real') return [vector]
  return [0, 1].map((part) => ({ field: 'real', values: vector.values.filter((_, at) => at % 2 === part) }))
}
