import { Pacer } from '../runtime/pacer.js'
import { withUnpacked } from './containers/unpack.js'
import { columnsOf, isSparse, toDense } from './dense.js'
import type { Columns, Contents, Data, Hints, Request, Role } from './format.js'
import type { OpenOptions } from './io/open.js'
import { counted, errorAt, inputPlace, type Place } from './messages.js'
import { recognise } from './table.js'

/** A matrix given in place of a vector is refused before it is made dense. */
const MOST_COLUMNS = 4096

export type ReadOptions = OpenOptions & Hints

export interface FileContents extends Contents {
  /** The name of the format that it was in. */
  readonly format: string
}

/** What a file holds, in the shape that it has there. It may be gzipped, and `-` is standard input. */
export function readFile(path: string, options: ReadOptions & Request): Promise<FileContents> {
  return withUnpacked(path, options, async (source) => {
    const { name, read } = await recognise(source, options)
    return { ...(await read(source, options)), format: name }
  })
}

/** The vectors of `length` values in a file. From a whole system, those that have the role. */
export async function readVectorsFile(
  path: string,
  length: number,
  { role = 'rhs', ...options }: ReadOptions & { role?: Role } = {},
): Promise<Columns> {
  const contents = await readFile(path, { ...options, wants: 'vectors', length, role })
  const data = contents[role] ?? (role === 'guess' ? contents.solution : undefined) ?? contents.main
  return toColumns(data, length, inputPlace(path), new Pacer(options.signal))
}

/** Columns of `length` values, or one row of them. */
export async function toColumns(data: Data, length: number, place: Place, pacer: Pacer): Promise<Columns> {
  const isRow = data.rows === 1 && length !== 1
  const [rows, cols] = isRow ? [data.cols, 1] : [data.rows, data.cols]
  if (rows !== length || cols === 0) {
    const found = cols === 1 ? `the vector has ${counted(rows, 'value')}` : `the vectors are ${rows} × ${cols}`
    throw errorAt(place, `${found}, but the system needs ${length}.`, 'size-mismatch')
  }
  if (cols > MOST_COLUMNS) {
    const kind = isSparse(data) ? 'sparse matrix' : 'matrix'
    throw errorAt(
      place,
      `this is a ${kind} of ${cols} columns, and vectors may be ${MOST_COLUMNS} at most.`,
      'bad-vector',
    )
  }
  return columnsOf({ ...(await toDense(data, place, pacer)), rows, cols })
}
