// From the names that a user gives to this rank's rows of the vectors that they stand for.
import { type Columns, errorAt, inputPlace, type ReadOptions, readVectorsFile, toColumns } from '../formats/index.js'
import type { Settings } from '../options/schema.js'
import { Pacer } from '../runtime/pacer.js'
import type { Share } from '../sparse/distributed/share.js'
import { scatter } from '../sparse/distributed/whole.js'
import { type LoadedMatrix, variablesOf } from './matrix.js'
import { expressRhs, inventRhs, type RightHandSide } from './rhs.js'

export interface VectorNames {
  readonly rhs?: string
  readonly rhsExpr?: string
  readonly x0?: string
}

/** One x0 serves every right-hand side, or each has its own. */
export async function loadVectors(
  names: VectorNames,
  loaded: LoadedMatrix,
  settings: Settings,
  signal?: AbortSignal,
): Promise<RightHandSide[]> {
  const sides = await loadRhs(names, loaded, settings, signal)
  if (names.x0 === undefined) return sides
  const guesses = await readShared(names.x0, loaded.share, { ...withoutLayout(settings, signal), role: 'guess' })
  if (guesses.length === 1 || guesses.length === sides.length) {
    return sides.map((side, at) => ({ ...side, x0: guesses[at] ?? guesses[0] }))
  }
  const cause = `there are ${guesses.length} columns of vectors, but b has ${sides.length}.`
  throw errorAt(inputPlace(names.x0), cause, 'size-mismatch')
}

/** For a file that no flag gives a layout, such as x0: the x of a solve can then be handed back under the same flags. */
export function withoutLayout({ scalar, threads }: Settings, signal?: AbortSignal): ReadOptions {
  return { formatFlag: '`krylov convert` the file and --format', scalar, threads, signal }
}

/** The file may be a pipe, so only the first rank opens it. */
export function readShared(
  path: string,
  share: Share,
  options: Parameters<typeof readVectorsFile>[2],
): Promise<Columns> {
  return scatter(share, () => readVectorsFile(path, share.partition.rows, options))
}

async function loadRhs(
  { rhs, rhsExpr }: VectorNames,
  loaded: LoadedMatrix,
  settings: Settings,
  signal?: AbortSignal,
): Promise<RightHandSide[]> {
  const { rhsFormat: format, indexBase, scalar, threads } = settings
  const { share, source, rhs: beside } = loaded
  const pacer = new Pacer(signal)
  if (rhs !== undefined) {
    // A single name is the right-hand side's only if the matrix's file had no use for it.
    const [first, variable = loaded.variable === undefined ? first : undefined] = variablesOf(settings)
    const options = { format, formatFlag: '--rhs-format', indexBase, scalar, variable, threads, signal }
    return (await readShared(rhs, share, options)).map((b) => ({ source: rhs, b }))
  }
  if (rhsExpr !== undefined) return [await expressRhs(rhsExpr, share, pacer)]
  const columns = await scatter(share, async () =>
    beside ? toColumns(beside, share.partition.rows, inputPlace(source), pacer) : [],
  )
  return columns.length > 0 ? columns.map((b) => ({ source, b })) : [await inventRhs(share, pacer)]
}
