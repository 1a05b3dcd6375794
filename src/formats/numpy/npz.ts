// A zip archive of .npy files: a sparse matrix of SciPy's, arrays that NumPy saved by name, or both.
import { zipMembers } from '../containers/zip.js'
import type { Contents, Request } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { errorAt } from '../messages.js'
import { chooseVariables, contentsOf, type Variable } from '../variables.js'
import { NpyArray } from './npy.js'
import { type Members, readShape, readSparse, SPARSE_MEMBERS } from './sparse.js'

/** What messages and `--variable` call the sparse matrix, which has no name in the file. */
const SPARSE = 'matrix'

export async function read(source: ByteSource, request: Request): Promise<Contents> {
  const files = await zipMembers(source)
  const names = [...files.keys()].filter((path) => path.endsWith('.npy')).map((path) => path.slice(0, -4))
  if (names.length === 0) {
    const isSpreadsheet = files.has('xl/workbook.xml') || files.has('content.xml')
    const cause = isSpreadsheet
      ? 'a spreadsheet, which is not read. Save it as CSV'
      : 'a zip archive but no .npz. Unpack it first'
    throw errorAt(source, `this is ${cause}.`)
  }
  const members: Members = {
    source,
    has: (name) => names.includes(name),
    async open(name) {
      const file = files.get(`${name}.npy`)
      if (!file)
        throw errorAt(source, `the sparse matrix lacks its member "${name}". Save it with scipy.sparse.save_npz.`)
      return NpyArray.open(await file())
    },
  }

  const isSparse = members.has('data') && ['format', 'indptr', 'row'].some(members.has)
  const variables: Variable[] = isSparse ? [{ name: SPARSE, ...(await readShape(members)), sparse: true }] : []
  for (const name of names.filter((each) => !isSparse || !SPARSE_MEMBERS.includes(each))) {
    const { shape, type } = await members.open(name)
    if (shape.length <= 2 && (type || names.length === 1))
      variables.push({ name, rows: shape[0] ?? 1, cols: shape[1] ?? 1, sparse: false })
  }
  return contentsOf(chooseVariables(variables, request, source), async (name) =>
    isSparse && name === SPARSE ? readSparse(members, request) : (await members.open(name)).dense(),
  )
}
