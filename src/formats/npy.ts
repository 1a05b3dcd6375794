import { type Field, type HostVector, lengthOf, widthOf } from '../sparse/types.js'
import { errorAt, quote } from './messages.js'
import type { ByteSource } from './source.js'
import { requireVectorShape } from './vector-shape.js'

// NumPy's format, version 1.0: the magic, two version bytes, the header's length in 16 bits, the header as a Python
// dictionary, and the values. Those are copied as they lie in memory, which is little-endian wherever we run.

export const NPY_MAGIC = '\x93NUMPY'

const PREAMBLE_BYTES = 10
const ALIGNMENT = 64
const CHUNK_BYTES = 1 << 20
const DTYPES: Record<Field, string> = { real: '<f8', complex: '<c16' }

export async function readNpyVector(source: ByteSource, length: number): Promise<HostVector> {
  const fill = async <Bytes extends Uint8Array>(target: Bytes, part: string): Promise<Bytes> => {
    if (await source.readInto(target)) return target
    throw errorAt(source, `the .npy file ends inside its ${part}.`)
  }
  const preamble = await fill(Buffer.alloc(PREAMBLE_BYTES), 'header')
  if (preamble[6] !== 1) throw errorAt(source, `only version 1 of .npy is read, and this is version ${preamble[6]}.`)
  const header = (await fill(Buffer.alloc(preamble.readUInt16LE(8)), 'header')).toString('latin1')

  const dtype = /'descr':\s*'([^']*)'/.exec(header)?.[1]
  const shape = /'shape':\s*\((\d+),\s*(\d+)?\)/.exec(header)
  if (!dtype || !shape) throw errorAt(source, 'the .npy header does not describe a vector of numbers.')
  const field = dtype === DTYPES.complex ? 'complex' : 'real'
  if (dtype !== DTYPES[field]) {
    const advice = "Save it with astype('<f8'), or astype('<c16') if it is complex."
    throw errorAt(source, `.npy values of type ${quote(dtype)} are not read. ${advice}`)
  }
  requireVectorShape(source, Number(shape[1]), Number(shape[2] ?? 1), length)

  const values = new Float64Array(length * widthOf(field))
  await fill(new Uint8Array(values.buffer), 'values')
  if ((await source.peek(1)).length) throw errorAt(source, 'the .npy file goes on after its values.')
  const bad = values.findIndex((value) => !Number.isFinite(value))
  if (bad < 0) return { field, values }
  const row = Math.floor(bad / widthOf(field)) + 1
  throw errorAt(source, `row ${row} holds ${values[bad]}, which is not a finite number.`, 'non-finite-input')
}

export function* npyVectorChunks(vector: HostVector): Generator<Uint8Array> {
  const dictionary = `{'descr': '${DTYPES[vector.field]}', 'fortran_order': False, 'shape': (${lengthOf(vector)},), }`
  const header = Buffer.alloc(ALIGNMENT * Math.ceil((PREAMBLE_BYTES + dictionary.length + 1) / ALIGNMENT), ' ')
  header.write(`${NPY_MAGIC}\x01\x00`, 'latin1')
  header.writeUInt16LE(header.length - PREAMBLE_BYTES, 8)
  header.write(dictionary, PREAMBLE_BYTES)
  header.write('\n', header.length - 1)
  yield header

  const { buffer, byteOffset, byteLength } = vector.values
  for (let at = 0; at < byteLength; at += CHUNK_BYTES) {
    yield new Uint8Array(buffer, byteOffset + at, Math.min(CHUNK_BYTES, byteLength - at))
  }
}
