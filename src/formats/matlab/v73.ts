// The files of MATLAB's `save -v7.3`, which are HDF5. A dense array is a dataset with its dimensions reversed, a struct
// a group, and a sparse matrix a group of CSC arrays whose attribute MATLAB_sparse is its number of rows.
import type { Dataset, Group } from 'h5wasm'
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { sizeOf } from '../binary/types.js'
import { checkedFinite, checkedStarts, fromCompressed, requireRoom } from '../checks.js'
import { requireInflatable } from '../containers/deflate.js'
import { cursorOn, type Hdf5, isDataset, isGroup, numberTypeOf, withHdf5 } from '../containers/hdf5.js'
import type { Contents, Dense, Request } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { errorAt, quote } from '../messages.js'
import { chooseVariables, contentsOf, DEEPEST, MOST_ARRAYS, type Variable } from '../variables.js'

const NUMERIC = /^(?:double|single|logical|u?int\d+)$/

interface Stored extends Variable {
  readonly entity: Dataset | Group
}

export function read(source: ByteSource, request: Request): Promise<Contents> {
  return withHdf5(source, async (file) => {
    const variables = await listVariables(file.root, source)
    return contentsOf(chooseVariables(variables, request, source), (name) => {
      const variable = variables.find((each) => each.name === name) as Stored
      return (variable.sparse ? readSparse : readDense)(variable, { source, request, file })
    })
  })
}

async function listVariables(root: Group, source: ByteSource): Promise<Stored[]> {
  const variables: Stored[] = []
  let arrays = 0
  const visit = async (group: Group, path: readonly string[]): Promise<void> => {
    // The insides of cells and objects are in #refs# and #subsystem#.
    for (const key of group.keys().filter((each) => !each.startsWith('#'))) {
      if (++arrays > MOST_ARRAYS) throw errorAt(source, `a .mat file may have ${MOST_ARRAYS} arrays.`, 'too-large')
      await source.pacer.checkpoint()
      const entity = group.get(key)
      if (!(isDataset(entity) || isGroup(entity))) continue
      const { MATLAB_class: kind, MATLAB_sparse: height, MATLAB_empty: empty } = entity.attrs
      const name = [...path, key].join('.')
      if (isGroup(entity) && kind?.value === 'struct' && path.length < DEEPEST) await visit(entity, [...path, key])
      if (!NUMERIC.test(String(kind?.value)) || empty) continue
      const shape = isDataset(entity) ? entity.shape : [lengthOf(entity.get('jc')) - 1, Number(height?.value)]
      const [cols, rows] = shape ?? []
      if (shape?.length === 2 && shape.every((size) => Number.isInteger(size) && size >= 0)) {
        variables.push({ name, rows, cols, sparse: isGroup(entity), entity })
      }
    }
  }
  await visit(root, [])
  return variables
}

function lengthOf(member: unknown): number {
  return isDataset(member) ? (member.shape ?? [0]).reduce((product, size) => product * size, 1) : 0
}

interface Context {
  readonly source: ByteSource
  readonly request: Request
  readonly file: Hdf5
}

/** A member's numbers, not yet read. */
function open(file: Hdf5, member: unknown, name: string, source: ByteSource) {
  const type = isDataset(member) && (member.shape?.length ?? 3) <= 2 && numberTypeOf(member)
  if (!type) throw errorAt(source, `${quote(name)} is missing, or is no array of numbers.`)
  return { ...type, cursor: cursorOn(file, member, source) }
}

async function readDense({ name, rows, cols, entity }: Stored, { source, request, file }: Context): Promise<Dense> {
  const { type, field, cursor } = open(file, entity, name, source)
  const count = rows * cols * widthOf(field)
  requireInflatable(source, count * sizeOf(type), file.bytes, 'dense')
  requireRoom({ rows, cols, field, entries: rows * cols }, source, request)
  return checkedFinite({ rows, cols, field, values: await cursor.doubles(type, count, 'values') }, cursor.source)
}

/** `ir` and `data` may have room for more entries than there are, and are left out if there are none. */
async function readSparse(
  { name, rows, cols, entity }: Stored,
  { source, request, file }: Context,
): Promise<CsrMatrix> {
  const member = (key: string) => open(file, (entity as Group).get(key), `${name}/${key}`, source)
  const room = lengthOf((entity as Group).get('ir'))
  requireInflatable(source, 4 * (cols + 3 * room), file.bytes, 'sparse')
  requireRoom({ rows, cols, field: 'real', entries: room }, source, request)
  const jc = member('jc')
  const offsets = await jc.cursor.numbers(jc.type, cols + 1, 'column offsets')
  const entries = Math.min(room, offsets[cols])
  const starts = checkedStarts(offsets, 0, entries, () => jc.cursor.source)
  const [ir, data] = entries > 0 ? [member('ir'), member('data')] : [jc, jc]
  const indices = await ir.cursor.numbers(ir.type, entries, 'row indices')
  const values = await data.cursor.doubles(data.type, entries * widthOf(data.field), 'values')
  return fromCompressed({ by: 'column', rows, cols, field: data.field, starts, indices, values }, source)
}
