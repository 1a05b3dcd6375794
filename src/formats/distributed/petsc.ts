// A sparse matrix in a PETSc binary file, of which each rank reads only the bytes of its own rows.
import { anywhere, apart } from '../../runtime/communicator.js'
import { requireIndexable } from '../../sparse/assembly/memory.js'
import { type Ranks, startsOf } from '../../sparse/distributed/partition.js'
import { type RowSource, type Slab, takeRows } from '../../sparse/distributed/slab.js'
import { widthOf } from '../../sparse/types.js'
import type { Cursor } from '../binary/cursor.js'
import { sizeOf } from '../binary/types.js'
import { fromCompressed, requireFilled } from '../checks.js'
import type { Data, Hints } from '../format.js'
import type { Stored } from '../io/source.js'
import { errorAt } from '../messages.js'
import { integerTypeOf, MATRIX, Objects } from '../petsc.js'

/** Undefined if the file begins with anything else. */
export async function readPetscRows(
  file: Stored,
  hints: Hints,
  ranks: Ranks,
): Promise<{ slab: Slab; rhs?: Data } | undefined> {
  const { communicator } = ranks
  const source = file.part(0)
  const integer = await integerTypeOf(source)
  const objects = new Objects(file, integer, hints)
  const word = sizeOf(integer)
  const entries = (await objects.integerAt(3 * word)) ?? -1
  if ((await objects.integerAt(0)) !== MATRIX || entries < 0) return undefined

  const from = (offset: number): Cursor => objects.at(offset)
  const [rows, cols] = [await from(word).size(integer, 'rows'), await from(2 * word).size(integer, 'columns')]
  const at = { lengths: 4 * word, indices: (4 + rows) * word, values: (4 + rows + entries) * word }
  from(at.lengths).require(at.values - at.lengths, 'indices')
  const { field, type } = await objects.scalarsAt(at.values, entries, rows)
  const valueBytes = widthOf(field) * sizeOf(type)
  requireFilled({ rows, cols, field, entries }, source)

  const lengths: RowSource['lengths'] = (begin, end) =>
    from(at.lengths + begin * word).numbers(integer, end - begin, 'row lengths')
  const read: RowSource['read'] = async (begin, end) => {
    const starts = startsOf(await lengths(begin, end))
    const count = starts[end - begin]
    const firsts = startsOf(communicator.gather(count))
    const falls = starts.some((start, row) => start > starts[row + 1])
    if (anywhere(communicator, falls) || firsts[communicator.size] !== entries) {
      throw errorAt(source, `the lengths of the rows must not be negative, and must add up to the ${entries} entries.`)
    }
    const before = { rows: begin, entries: firsts[communicator.rank] }
    return apart(communicator, async () => {
      requireIndexable({ rows, cols, field, entries: count }, `${source.name}: one rank's share of the matrix`)
      const indices = await from(at.indices + before.entries * word).numbers(integer, count, 'column indices')
      const values = await from(at.values + before.entries * valueBytes).doubles(type, count * widthOf(field), 'values')
      return fromCompressed({ by: 'row', rows: end - begin, cols, field, starts, indices, values, before }, source)
    })
  }
  const slab = await takeRows({ name: source.name, rows, cols, field, entries, lengths, read }, ranks)
  if (communicator.rank > 0) return { slab }
  const rest = objects.from(at.values + entries * valueBytes)
  return { slab, rhs: (await rest.hasVector(rows)) ? await rest.vector() : undefined }
}
