import { KrylovError } from '../../runtime/errors.js'
import { formatBytes } from '../../runtime/units.js'
import { type Field, lengthOf, MAX_INDEX, widthOf } from '../../sparse/types.js'
import { arrayChunks, pack } from '../binary/pack.js'
import { zipChunks } from '../containers/zip.js'
import { rowRuns } from '../dense.js'
import type { Columns, Writer } from '../format.js'
import { MAGIC } from './npy.js'

const PREAMBLE_BYTES = 10
const ALIGNMENT = 64
const VALUES_PER_CHUNK = 1 << 17
const DTYPES: Record<Field, string> = { real: '<f8', complex: '<c16' }

export const npyWriter: Writer = {
  vectors: columnChunks,

  *matrix({ rows, cols, field, rowPtr, colIdx, values }) {
    const width = widthOf(field)
    if (rows * cols > MAX_INDEX) {
      const size = formatBytes(8 * width * rows * cols)
      throw new KrylovError('too-large', `A .npy file is dense, and this matrix would take ${size}. Write .npz.`)
    }
    yield header(DTYPES[field], [rows, cols])
    const step = Math.ceil(VALUES_PER_CHUNK / cols)
    for (let begin = 0; begin < rows; begin += step) {
      const end = Math.min(rows, begin + step)
      const run = new Float64Array((end - begin) * cols * width)
      for (let row = begin; row < end; row++) {
        for (let at = rowPtr[row]; at < rowPtr[row + 1]; at++) {
          run.set(values.subarray(at * width, (at + 1) * width), ((row - begin) * cols + colIdx[at]) * width)
        }
      }
      yield* arrayChunks('little', run)
    }
  },
}

export const npzWriter: Writer = {
  vectors: (columns) => zipChunks({ 'x.npy': () => columnChunks(columns) }),

  matrix: ({ rows, cols, field, rowPtr, colIdx, values }, { rhs }) =>
    zipChunks({
      'indices.npy': () => [header('<i4', [colIdx.length]), ...arrayChunks('little', colIdx)],
      'indptr.npy': () => [header('<i4', [rows + 1]), ...arrayChunks('little', rowPtr)],
      'format.npy': () => [header('|S3', []), Buffer.from('csr')],
      'shape.npy': () => [header('<i8', [2]), pack('little', ['i8', rows, cols])],
      'data.npy': () => columnChunks([{ field, values }]),
      ...(rhs && { 'b.npy': () => columnChunks(rhs) }),
    }),
}

function* columnChunks(columns: Columns): Generator<Uint8Array> {
  const [first] = columns
  const isOne = columns.length === 1
  yield header(DTYPES[first.field], isOne ? [lengthOf(first)] : [lengthOf(first), columns.length])
  for (const run of isOne ? [first.values] : rowRuns(columns, VALUES_PER_CHUNK)) yield* arrayChunks('little', run)
}

function header(dtype: string, shape: readonly number[]): Buffer {
  const tuple = `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`
  const dictionary = `{'descr': '${dtype}', 'fortran_order': False, 'shape': ${tuple}, }`
  const bytes = Buffer.alloc(ALIGNMENT * Math.ceil((PREAMBLE_BYTES + dictionary.length + 1) / ALIGNMENT), ' ')
  bytes.write(`${MAGIC}\x01\x00`, 'latin1')
  bytes.writeUInt16LE(bytes.length - PREAMBLE_BYTES, 8)
  bytes.write(dictionary, PREAMBLE_BYTES)
  bytes.write('\n', bytes.length - 1)
  return bytes
}
