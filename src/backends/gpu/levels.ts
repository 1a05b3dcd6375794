import { KrylovError } from '../../runtime/errors.js'
import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { MAX_INDEX } from '../../sparse/types.js'
import { groupsFor, type Queue } from './queue.js'
import { scan } from './scan.js'
import { GROUP_SIZE } from './source.js'
import type { GpuSparsity } from './staged.js'

const MOST_PASSES_UNSEEN = 64
/** So few rows can all wait for their needs at once, which settles many levels for the price of one launch. */
const TRYING = { rows: 250_000, times: 128 }
/** The fewest rows that a thread of the sort takes. */
const LEAST_CHUNK = 16
/** Levels of at most this many threads are quicker in one work-group, many to a launch, than with a launch each. */
const NARROW_LEVEL = 2 * GROUP_SIZE
/** Keeps such a launch far shorter than a display's watchdog allows. */
const MOST_LEVELS_IN_LAUNCH = 256

/** Each row's level or colour, from 0 to below `count`. */
export interface Labels {
  readonly count: number
  readonly labels: bigint
}

/** Rows in the order of their levels, with gaps that pad each level. */
export interface Levels {
  readonly count: number
  readonly places: number
  /** Each level's first place, and then the number of places. */
  readonly starts: bigint
  readonly rowAt: bigint
  readonly placeOf: bigint
  /** The host's copy of `starts`. */
  readonly offsets: Int32Array
}

export function findDiagonal(queue: Queue, scope: Scope, { rows, rowPtr, colIdx }: GpuSparsity): bigint {
  const diagonal = queue.allocate(scope, 4 * rows)
  queue.launch('any', 'find_diagonal', groupsFor(rows), [rows, rowPtr, colIdx, diagonal])
  return diagonal
}

export function isSymmetric(queue: Queue, { rows, entries, rowPtr, colIdx }: GpuSparsity): Promise<boolean> {
  return withScope(async (scratch) => {
    const found = queue.filled(scratch, 1, 0)
    queue.launch('any', 'find_lone_entry', groupsFor(entries), [rows, entries, rowPtr, colIdx, found])
    return (await queue.read(found, new Int32Array(1)))[0] === 0
  })
}

/** The levels of one `part` of a pattern, or the colours that a greedy pass over it gives. */
export async function labelRows(
  queue: Queue,
  scope: Scope,
  { rows, rowPtr, colIdx }: GpuSparsity,
  { diagonal, part, coloring = false }: { diagonal: bigint; part: number; coloring?: boolean },
  pacer: Pacer,
): Promise<Labels> {
  const [labels, progress] = [queue.filled(scope, rows, -1), queue.filled(scope, 2, 0)]
  const triangle = [rows <= TRYING.rows ? TRYING.times : 1, Number(coloring), rows, part, rowPtr, diagonal, colIdx]
  let [pass, lastUseful, greatest] = [0, 0, 0]
  while (lastUseful === pass) {
    const end = pass + Math.min(pass + 2, MOST_PASSES_UNSEEN)
    while (pass < end) queue.launch('any', 'settle_levels', groupsFor(rows), [++pass, ...triangle, labels, progress])
    ;[lastUseful, greatest] = await queue.read(progress, new Int32Array(2))
    await pacer.checkpoint()
  }
  return { count: greatest + 1, labels }
}

/** Sorts the rows by their labels, and pads those of each label to a `multiple`. */
export function sortRows(
  queue: Queue,
  scope: Scope,
  { rows, size: blockSize }: GpuSparsity,
  { count, labels }: Labels,
  multiple: number,
): Promise<Levels> {
  return withScope(async (scratch) => {
    // Longer chunks for more levels keep the table within twice the row count.
    const size = Math.max(LEAST_CHUNK, Math.ceil(count / 2))
    const chunks = Math.ceil(rows / size)
    const [table, before] = [queue.filled(scratch, count * chunks + 1, 0), queue.allocate(scratch, 4 * count)]
    const starts = queue.allocate(scope, 4 * (count + 1))
    queue.launch('any', 'count_levels', groupsFor(chunks), [rows, chunks, size, labels, table])
    scan(queue, table, count * chunks)
    queue.launch('any', 'pad_levels', groupsFor(count), [count, chunks, multiple, table, before, starts])
    scan(queue, starts, count)
    const offsets = await queue.read(starts, new Int32Array(count + 1))

    const places = offsets[count]
    if (places * blockSize >= MAX_INDEX) {
      const message = `This factor has ${count} rows that must be solved in turn, too many for a GPU. Use --backend cpu.`
      throw new KrylovError('out-of-memory', message)
    }
    const [placeOf, rowAt] = [queue.allocate(scope, 4 * rows), queue.filled(scope, places, -1)]
    const arrays = [labels, starts, before, table, placeOf, rowAt]
    queue.launch('any', 'place_rows', groupsFor(chunks), [rows, chunks, size, ...arrays])
    return { count, places, starts, rowAt, placeOf, offsets }
  })
}

/** Launches that cover the levels in turn, with this many threads for each place. */
export function planLaunches(
  { count, offsets }: Levels,
  perPlace: number,
): { from: number; to: number; groups: number }[] {
  const threadsIn = (level: number): number => (offsets[level + 1] - offsets[level]) * perPlace
  const launches = []
  for (let from = 0, to = 1; from < count; from = to++) {
    const narrow = threadsIn(from) <= NARROW_LEVEL
    while (narrow && to < Math.min(count, from + MOST_LEVELS_IN_LAUNCH) && threadsIn(to) <= NARROW_LEVEL) to++
    launches.push({ from, to, groups: narrow ? 1 : groupsFor(threadsIn(from)) })
  }
  return launches
}
