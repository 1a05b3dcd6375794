import { assemble } from '../sparse/assemble.js'
import { locate } from '../sparse/search.js'
import type { Mirror, Triplets } from '../sparse/types.js'
import { fromTriplets, type Origin } from './checks.js'
import type { Contents, Request } from './format.js'
import type { ByteSource } from './io/source.js'
import { errorAt } from './messages.js'

export function symmetryWord(mirror: Mirror | undefined): string {
  return mirror === 'skew' ? 'skew-symmetric' : (mirror ?? 'general')
}

/** The matrix of a file that may declare a symmetry. Mirroring would count twice what it lists in both triangles. */
export async function fromDeclared(
  triplets: Triplets,
  mirror: Mirror | undefined,
  { source, request, origin }: { source: ByteSource; request: Request; origin: Origin },
): Promise<Contents> {
  const entry = mirror && (await findMirroredEntry(triplets, source))
  if (entry === undefined) return { main: await fromTriplets(triplets, source, mirror), mirror }
  if ((request.symmetry ?? 'auto') !== 'auto') return { main: await fromTriplets(triplets, source) }
  const [row, column] = [triplets.rowIdx[entry] + 1, triplets.colIdx[entry] + 1]
  throw errorAt(
    origin(entry),
    `a ${symmetryWord(mirror)} file lists one triangle, but this one has both (${row}, ${column}) and ` +
      `(${column}, ${row}). If it lists the whole matrix, give --symmetry general; if not, remove one triangle.`,
  )
}

/** An entry whose mirror image is listed too. A file that keeps to one triangle costs one pass over its indices. */
async function findMirroredEntry(triplets: Triplets, { pacer }: ByteSource): Promise<number | undefined> {
  const { rowIdx, colIdx } = triplets
  const find = async (from: number, test: (row: number, column: number) => boolean): Promise<number | undefined> => {
    let found: number | undefined
    await pacer.inSlices(rowIdx.length - from, (begin, end) => {
      for (let entry = from + begin; entry < from + end; entry++) {
        if (!test(rowIdx[entry], colIdx[entry])) continue
        found = entry
        return false
      }
    })
    return found
  }
  const first = await find(0, (row, column) => row !== column)
  if (first === undefined) return undefined
  const side = Math.sign(rowIdx[first] - colIdx[first])
  const crossing = await find(first, (row, column) => side * (row - column) < 0)
  if (crossing === undefined) return undefined
  const listed = await assemble(triplets, pacer)
  return find(crossing, (row, column) => row !== column && locate(listed, column, row) >= 0)
}
