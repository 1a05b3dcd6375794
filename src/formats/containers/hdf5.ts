// HDF5, through h5wasm. Its build for browsers has no access to the disk, so a link in a file cannot lead to another one.
import type * as H5wasm from 'h5wasm'
import type { Dataset, File, Group } from 'h5wasm'
import { KrylovError } from '../../runtime/errors.js'
import type { Field } from '../../sparse/types.js'
import { Cursor } from '../binary/cursor.js'
import { ARRAYS, type NumberType } from '../binary/types.js'
import { ByteSource, type Stored, supplyFrom } from '../io/source.js'
import { errorAt, printable } from '../messages.js'

const CLASSES = { integer: 0, float: 1 }
/** The library's memory holds no more of an array at a time. */
const SLAB_BYTES = 1 << 24

/** An error leaves the library's C without its clean-up, and two thousand would wreck it. So it is replaced after this many. */
const MOST_ERRORS = 250

type Library = Awaited<typeof H5wasm.ready>

/** An open file. */
export interface Hdf5 {
  readonly root: File
  readonly bytes: number
  readonly library: Library
}

let opened = 0
let current: { loading: Promise<{ File: typeof File; library: Library }>; errors: number } | undefined

async function load(): Promise<{ File: typeof File; library: Library }> {
  // With another query, Node evaluates a module anew.
  const { File, ready }: typeof H5wasm = await import(`${import.meta.resolve('h5wasm')}?${opened}`)
  const library = await ready
  library.activate_throwing_error_handler()
  return { File, library }
}

export async function withHdf5<Result>(source: ByteSource, use: (file: Hdf5) => Promise<Result>): Promise<Result> {
  const stored = await source.stored()
  const name = `/file${opened++}`
  current ??= { loading: load(), errors: 0 }
  const own = current
  const { File, library } = await own.loading
  mount(library, name, stored)
  let root: File | undefined
  try {
    root = new File(name, 'r')
    return await use({ root, bytes: stored.length, library })
  } catch (error) {
    if (error instanceof KrylovError || (error as NodeJS.ErrnoException).syscall) throw error
    if (++own.errors === MOST_ERRORS || error instanceof WebAssembly.RuntimeError) current = undefined
    throw errorAt(source, 'its HDF5 data is damaged or cut off, or needs a filter other than deflate.')
  } finally {
    root?.close()
    library.FS.unlink(name)
  }
}

export function isDataset(entity: unknown): entity is Dataset {
  return (entity as Dataset | null)?.type === 'Dataset'
}

export function isGroup(entity: unknown): entity is Group {
  return (entity as Group | null)?.type === 'Group'
}

/** Makes a file in the library's own file system, whose bytes are fetched as they are read. */
function mount(library: Library, name: string, stored: Stored): void {
  library.FS.writeFile(name, '')
  const node = library.FS.lookupPath(name, {}).node as unknown as { usedBytes: number; stream_ops: object }
  const read = (_: unknown, heap: Int8Array, offset: number, length: number, position: number): number => {
    const count = Math.min(length, stored.length - position)
    return count > 0 ? stored.readAt(new Uint8Array(heap.buffer, heap.byteOffset + offset, count), position) : 0
  }
  Object.assign(node, { usedBytes: stored.length, stream_ops: { ...node.stream_ops, read } })
}

/** What a dataset's values are, if they are numbers, or pairs of a real and an imaginary part. */
export function numberTypeOf({
  metadata,
}: Dataset): { type: NumberType; field: Field; littleEndian: boolean } | undefined {
  const [part = metadata, other, more] = metadata.compound_type?.members ?? []
  const isPair =
    other?.name === 'imag' && other.type === part.type && other.offset === part.size && other.size === part.size
  const letter = part.type === CLASSES.float ? 'f' : part.type === CLASSES.integer ? (part.signed ? 'i' : 'u') : ''
  const type = `${letter}${part.size}`
  if (!Object.hasOwn(ARRAYS, type) || more || metadata.size !== (isPair ? 2 : 1) * part.size) return undefined
  return { type: type as NumberType, field: isPair ? 'complex' : 'real', littleEndian: part.littleEndian }
}

/** The bytes of a dataset of numbers in one or two dimensions, with the last index running fastest. */
export function cursorOn({ library }: Hdf5, dataset: Dataset, source: ByteSource): Cursor {
  const { shape, size } = dataset.metadata
  const [columns = 0, rows = 1] = [...(shape ?? [])].reverse()
  const across = Math.min(columns, SLAB_BYTES / size)
  const down = Math.floor(SLAB_BYTES / size / across)
  async function* slabs(): AsyncGenerator<Buffer> {
    for (let row = 0; row < rows; row += down) {
      for (let column = 0; column < columns; column += across) {
        const counts = [Math.min(down, rows - row), Math.min(across, columns - column)]
        const [count, offset] = [counts, [row, column]].map((pair) => pair.slice(-(shape?.length ?? 1)).map(BigInt))
        yield readSlab(library, dataset, count, offset, counts[0] * counts[1] * size)
      }
    }
  }
  const name = `${source.name}(${printable(dataset.path.slice(1))})`
  const content = new ByteSource(name, rows * columns * size, source.session, supplyFrom(slabs()))
  return new Cursor(content, numberTypeOf(dataset)?.littleEndian ? 'little' : 'big')
}

/** `Dataset.slice` would make an object of each complex value. */
function readSlab(
  library: Library,
  { file_id, path }: Dataset,
  count: bigint[],
  offset: bigint[],
  bytes: number,
): Buffer {
  const address = library._malloc(bytes)
  try {
    library.get_dataset_data(
      file_id,
      path,
      count,
      offset,
      count.map(() => 1n),
      BigInt(address),
    )
    return Buffer.from(library.HEAPU8.subarray(address, address + bytes))
  } finally {
    library._free(address)
  }
}
