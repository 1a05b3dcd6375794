// The members that scipy.sparse.save_npz writes. Their shapes are compared before any large one is read.
import { type CsrMatrix, type Triplets, widthOf } from '../../sparse/types.js'
import type { Numbers } from '../binary/types.js'
import { checkedFinite, checkedIndices, checkedStarts, fromCompressed, fromTriplets, requireRoom } from '../checks.js'
import type { Request } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { errorAt, quote } from '../messages.js'
import type { NpyArray } from './npy.js'

export const SPARSE_MEMBERS = [
  'format',
  'shape',
  'data',
  'indices',
  'indptr',
  'row',
  'col',
  'coords',
  'offsets',
  '_is_array',
]

export interface Members {
  readonly source: ByteSource
  has(name: string): boolean
  open(name: string): Promise<NpyArray>
}

interface Sparse {
  readonly rows: number
  readonly cols: number
  readonly members: Members
  readonly data: NpyArray
}

const STORAGES = new Map<string, { dimensions: number; read(sparse: Sparse): Promise<CsrMatrix> }>([
  ['csr', { dimensions: 1, read: (sparse) => readCompressed(sparse, 'row') }],
  ['csc', { dimensions: 1, read: (sparse) => readCompressed(sparse, 'column') }],
  ['coo', { dimensions: 1, read: readCoordinates }],
  ['bsr', { dimensions: 3, read: readBlocks }],
  ['dia', { dimensions: 2, read: readDiagonals }],
])

/** An array of one dimension is a row. */
export async function readShape(members: Members): Promise<{ rows: number; cols: number }> {
  const array = await members.open('shape')
  const sizes = array.size <= 2 ? [...(await array.indices())] : []
  if (sizes.length === 0 || !sizes.every((size) => Number.isInteger(size) && size >= 0)) {
    throw errorAt(array.source, 'the shape must be two whole numbers that are not negative.')
  }
  const [rows, cols] = sizes.length === 1 ? [1, ...sizes] : sizes
  return { rows, cols }
}

export async function readSparse(members: Members, request: Request): Promise<CsrMatrix> {
  const name = await (await members.open('format')).text()
  const storage = STORAGES.get(name)
  if (!storage)
    throw errorAt(members.source, `the format ${quote(name)} is none of ${[...STORAGES.keys()].join(', ')}.`)
  const shape = await readShape(members)
  const data = await members.open('data')
  if (data.shape.length !== storage.dimensions) throw misfit(data)
  data.requireValues()
  requireRoom({ ...shape, field: data.field, entries: data.size }, members.source, request)
  return storage.read({ ...shape, members, data })
}

function misfit({ source, shape }: NpyArray): Error {
  return errorAt(source, `its shape (${shape.join(', ')}) does not fit the rest of the matrix.`)
}

async function readIndices(members: Members, name: string, size: number): Promise<Numbers> {
  const array = await members.open(name)
  if (array.size !== size) throw misfit(array)
  return array.indices()
}

async function readStarts({ members, data }: Sparse, count: number): Promise<Int32Array> {
  return checkedStarts(await readIndices(members, 'indptr', count + 1), 0, data.shape[0], () => members.source)
}

function inRange({ members: { source } }: Sparse, numbers: Numbers, noun: string, extent: number): Promise<Int32Array> {
  return checkedIndices(numbers, { noun, extent, base: 0, origin: () => source }, source.pacer)
}

async function finish(
  { rows, cols, data, members }: Sparse,
  arrays: Pick<Triplets, 'rowIdx' | 'colIdx' | 'values'>,
): Promise<CsrMatrix> {
  return checkedFinite(await fromTriplets({ rows, cols, field: data.field, ...arrays }, members.source), members.source)
}

async function readCompressed(sparse: Sparse, by: 'row' | 'column'): Promise<CsrMatrix> {
  const { rows, cols, members, data } = sparse
  const starts = await readStarts(sparse, by === 'row' ? rows : cols)
  const indices = await readIndices(members, 'indices', data.size)
  return fromCompressed(
    { by, rows, cols, field: data.field, starts, indices, values: await data.values() },
    members.source,
  )
}

async function readCoordinates(sparse: Sparse): Promise<CsrMatrix> {
  const { rows, cols, members, data } = sparse
  const { size } = data
  const axes = members.has('coords') ? (await members.open('shape')).size : 0
  const coords = axes > 0 ? await readIndices(members, 'coords', axes * size) : undefined
  const givenRows =
    axes === 1 ? new Int32Array(size) : (coords?.slice(0, size) ?? (await readIndices(members, 'row', size)))
  const givenColumns = coords?.slice(coords.length - size) ?? (await readIndices(members, 'col', size))
  const rowIdx = await inRange(sparse, givenRows, 'row', rows)
  const colIdx = await inRange(sparse, givenColumns, 'column', cols)
  return finish(sparse, { rowIdx, colIdx, values: await data.values() })
}

async function readBlocks(sparse: Sparse): Promise<CsrMatrix> {
  const { rows, cols, members, data } = sparse
  const [blocks, height, width] = data.shape
  if (rows % height !== 0 || cols % width !== 0) throw misfit(data)
  const starts = await readStarts(sparse, rows / height)
  const listed = await readIndices(members, 'indices', blocks)
  const blockColumns = await inRange(sparse, listed, 'block column', cols / width)
  data.expectDense()
  const values = await data.values()
  const [rowIdx, colIdx] = [0, 1].map(() => new Int32Array(data.size))
  await members.source.pacer.inSlices(rows / height, (begin, end) => {
    for (let blockRow = begin; blockRow < end; blockRow++) {
      for (let block = starts[blockRow], at = block * height * width; block < starts[blockRow + 1]; block++) {
        for (let row = 0; row < height; row++) {
          for (let column = 0; column < width; column++, at++) {
            rowIdx[at] = blockRow * height + row
            colIdx[at] = blockColumns[block] * width + column
          }
        }
      }
    }
  })
  return finish(sparse, { rowIdx, colIdx, values })
}

/** Each diagonal is indexed by column. Its zeros are padding as much as entries, and SciPy drops them too. */
async function readDiagonals(sparse: Sparse): Promise<CsrMatrix> {
  const { rows, cols, members, data } = sparse
  const [count, length] = data.shape
  const width = widthOf(data.field)
  const offsets = await readIndices(members, 'offsets', count)
  if (!offsets.every(Number.isInteger)) throw errorAt(members.source, 'the offsets must be whole numbers.')
  data.expectDense()
  const values = await data.values()
  const [rowIdx, colIdx] = [0, 1].map(() => new Int32Array(data.size))
  let kept = 0
  await members.source.pacer.inSlices(data.size, (begin, end) => {
    for (let at = begin; at < end; at++) {
      const column = at % length
      const row = column - offsets[(at - column) / length]
      const isZero = values[width * at] === 0 && values[width * at + width - 1] === 0
      if (isZero || row < 0 || row >= rows || column >= cols) continue
      for (let part = 0; part < width; part++) values[width * kept + part] = values[width * at + part]
      rowIdx[kept] = row
      colIdx[kept++] = column
    }
  })
  return finish(sparse, {
    rowIdx: rowIdx.subarray(0, kept),
    colIdx: colIdx.subarray(0, kept),
    values: values.subarray(0, width * kept),
  })
}
