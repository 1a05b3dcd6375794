import { assemble } from '../sparse/assembly/assemble.js'
import { locate } from '../sparse/search.js'
import type { Mirror, Triplets } from '../sparse/types.js'
import { fromTriplets, type Origin } from './checks.js'
import type { Contents, Request } from './format.js'
import type { ByteSource } from './io/source.js'
import { errorAt, type Place } from './messages.js'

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
  throw listedTwice(origin(entry), mirror, triplets.rowIdx[entry] + 1, triplets.colIdx[entry] + 1)
}

export function listedTwice(place: Place, mirror: Mirror | undefined, row: number, column: number): Error {
  return errorAt(
    place,
    `a ${symmetryWord(mirror)} file lists one triangle, but this one has both (${row}, ${column}) and ` +
      `(${column}, ${row}). If it lists the whole matrix, give --symmetry general; if not, remove one triangle.`,
  )
}

/** An entry whose mirror image is listed too. A file that keeps to one triangle costs one pass over its indices. */
async function findMirroredEntry(triplets: Triplets, { pacer }: ByteSource): Promise<number | undefined> {
  const { rowIdx, colIdx } = triplets
  const find = async (from: number, search: (begin: number, end: number) => number): Promise<number | undefined> => {
    let found = -1
    await pacer.inSlices(rowIdx.length - from, (begin, end) => {
      found = search(from + begin, from + end)
      return found < 0
    })
    return found < 0 ? undefined : found
  }
  const first = await find(0, (begin, end) => {
    for (let entry = begin; entry < end; entry++) if (rowIdx[entry] !== colIdx[entry]) return entry
    return -1
  })
  if (first === undefined) return undefined
  const [greater, lesser] = rowIdx[first] > colIdx[first] ? [rowIdx, colIdx] : [colIdx, rowIdx]
  const crossing = await find(first, (begin, end) => firstLess(greater, lesser, begin, end))
  if (crossing === undefined) return undefined
  const listed = await assemble(triplets, pacer)
  return find(crossing, (begin, end) => {
    for (let entry = begin; entry < end; entry++) {
      if (rowIdx[entry] !== colIdx[entry] && locate(listed, colIdx[entry], rowIdx[entry]) >= 0) return entry
    }
    return -1
  })
}

function firstLess(left: Int32Array, right: Int32Array, begin: number, end: number): number {
  for (let at = begin; at < end; at++) if (left[at] < right[at]) return at
  return -1
}
