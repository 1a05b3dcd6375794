import { expandRows } from '../../sparse/transforms.js'
import { type Triplets, widthOf } from '../../sparse/types.js'
import { checkedIndices, checkedStarts, fromTriplets, type Origin, requireRoom } from '../checks.js'
import type { Contents, Dense, Request } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { errorAt } from '../messages.js'
import { Lines } from '../numbers/lines.js'
import { fromDeclared } from '../triangles.js'
import { readNumbers } from './fortran.js'
import { type Header, readHeader } from './header.js'

export async function read(source: ByteSource, request: Request): Promise<Contents> {
  const lines = new Lines(source)
  const header = await readHeader(lines)
  const { triplets, origin } = await readColumns(lines, header, source, request)
  const contents = await fromDeclared(triplets, header.mirror, { source, request, origin })
  const { rows, field, vectors } = header
  if (!vectors || vectors.count === 0) return contents

  const { layout, count: cols, entries } = vectors
  const readFull = async (what: string): Promise<Dense> => {
    const { numbers } = await readNumbers(lines, layout, rows * cols * widthOf(field), what)
    return { rows, cols, field, values: numbers }
  }
  const sparse = entries !== undefined && { ...header, cols, entries, mirror: undefined, values: layout }
  return {
    ...contents,
    rhs: sparse
      ? await fromTriplets((await readColumns(lines, sparse, source, request)).triplets, source)
      : await readFull('right-hand side values'),
    guess: vectors.hasGuess ? await readFull('starting values') : undefined,
    solution: vectors.hasSolution ? await readFull('solution values') : undefined,
  }
}

async function readColumns(
  lines: Lines,
  header: Header,
  source: ByteSource,
  request: Request,
): Promise<{ triplets: Triplets; origin: Origin }> {
  const { rows, cols, entries, field } = header
  const place = { name: source.name, line: header.typeLine }
  if (cols + entries > source.mostBytes) {
    throw errorAt(
      place,
      `${cols} columns and ${entries} entries are declared, but the file ends after too few bytes for them.`,
    )
  }
  requireRoom(header, place, request, header.mirror)
  const offsets = await readNumbers(lines, header.offsets, cols + 1, 'column offsets')
  const colIdx = expandRows(checkedStarts(offsets.numbers, 1, entries, offsets.origin))
  const { numbers, origin } = await readNumbers(lines, header.indices, entries, 'row indices')
  const rowIdx = await checkedIndices(numbers, { noun: 'row', extent: rows, base: 1, origin }, source.pacer)
  const values = header.values
    ? (await readNumbers(lines, header.values, entries * widthOf(field), 'values')).numbers
    : new Float64Array(entries).fill(1)
  return { triplets: { rows, cols, field, rowIdx, colIdx, values }, origin }
}
