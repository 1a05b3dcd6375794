// MATLAB's level 5 files, which `save` writes with -v6 and -v7, after MathWorks' "MAT-File Format".
import { Cursor } from '../binary/cursor.js'
import type { ByteOrder } from '../binary/types.js'
import { inflate } from '../containers/deflate.js'
import type { Contents, Data, Request } from '../format.js'
import type { ByteSource, Stored } from '../io/source.js'
import { errorAt, printable } from '../messages.js'
import { chooseVariables, contentsOf, DEEPEST, isLikely, MOST_ARRAYS, type Variable } from '../variables.js'
import { readArray, readArrayHeader, readFieldNames } from './arrays.js'
import { ARRAY, COMPRESSED, inside, readTag } from './elements.js'

const HEADER_BYTES = 128

export async function read(source: ByteSource, request: Request): Promise<Contents> {
  const file = await source.stored()
  const header = await new Cursor(file.part(0)).bytes(HEADER_BYTES, 'header')
  const order = header.toString('latin1', HEADER_BYTES - 2) === 'MI' ? 'big' : 'little'
  const loaded = new Map<string, Data>()
  const walk = (wanted: (name: string) => boolean) => new Walk(request, wanted, loaded).through(file, order)

  // A struct must be inflated even to list its fields, so what will likely be chosen is read on the way.
  const variables = await walk((name) => isLikely(name, request))
  const choice = chooseVariables(variables, request, source)
  const missing = Object.values(choice).filter((name) => name !== undefined && !loaded.has(name))
  if (missing.length > 0) await walk((name) => missing.includes(name))
  return contentsOf(choice, (name) => loaded.get(name) as Data)
}

/** One pass over a file, which lists its numeric arrays and loads those that are wanted. */
class Walk {
  private readonly variables: Variable[] = []
  private arrays = 0

  constructor(
    private readonly request: Request,
    private readonly wanted: (name: string) => boolean,
    private readonly loaded: Map<string, Data>,
  ) {}

  async through(file: Stored, order: ByteOrder): Promise<Variable[]> {
    for (let offset = HEADER_BYTES; offset < file.length; ) {
      let cursor = new Cursor(file.part(offset), order)
      let tag = await readTag(cursor)
      cursor.require(tag.bytes, 'variable')
      offset += cursor.source.position + tag.bytes + (tag.type === COMPRESSED ? 0 : tag.padding)
      const isCompressed = tag.type === COMPRESSED
      if (isCompressed) {
        cursor = new Cursor(inflate(cursor.source.section(tag.bytes), 'zlib'), order)
        tag = await readTag(cursor)
      }
      if (tag.type !== ARRAY)
        throw errorAt(cursor.source, `an element of type ${tag.type} stands in place of a variable.`)
      const before = this.loaded.size
      await this.visit(new Cursor(cursor.source.section(tag.bytes), order), [])
      // Only at its end does zlib check its sum.
      if (isCompressed && this.loaded.size > before) await cursor.source.drain()
    }
    return this.variables
  }

  /** `path` names the field that the array is, and is empty for a variable. */
  private async visit(cursor: Cursor, path: readonly string[]): Promise<void> {
    const { source, order } = cursor
    if (++this.arrays > MOST_ARRAYS) throw errorAt(source, `a .mat file may have ${MOST_ARRAYS} arrays.`, 'too-large')
    const header = source.mostBytes > 0 ? await readArrayHeader(cursor) : undefined
    if (!header || path.length > DEEPEST) return
    const own = path.length > 0 ? path : [header.name]
    const name = own.join('.')
    if (header.isStruct) {
      for (const field of await readFieldNames(cursor)) {
        await inside(cursor, await readTag(cursor), (inner) => this.visit(inner, [...own, field]))
      }
    } else if (name !== '') {
      // The array without a name holds the insides of MATLAB's own objects.
      this.variables.push({ ...header, name })
      if (!this.wanted(name)) return
      const named = source.section(source.mostBytes, `${source.name}(${printable(name)})`)
      this.loaded.set(name, await readArray(new Cursor(named, order), header, this.request))
    }
  }
}
