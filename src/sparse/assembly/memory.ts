import { totalmem } from 'node:os'
import { cgroupLimits } from '../../runtime/cgroup.js'
import { KrylovError } from '../../runtime/errors.js'
import { formatBytes } from '../../runtime/units.js'
import { type CsrMatrix, type Field, MAX_INDEX, type Triplets, widthOf } from '../types.js'

/** What fixes the size of a CSR matrix's arrays. */
export interface CsrShape {
  readonly rows: number
  readonly cols: number
  readonly field: Field
  readonly entries: number
}

/** The bytes of one entry: a column index and a value. */
export function entryBytes(field: Field): number {
  return 4 + 8 * widthOf(field)
}

export function csrBytes({ rows, field, entries }: CsrShape): number {
  return 4 * (rows + 1) + entryBytes(field) * entries
}

/** Refuses a shape that 32-bit indices cannot address. `subject` begins the message. */
export function requireIndexable({ rows, cols, entries }: CsrShape, subject: string): void {
  for (const [noun, count] of Object.entries({ rows, columns: cols, entries })) {
    if (count > MAX_INDEX) {
      throw new KrylovError('too-large', `${subject} has more ${noun} than the limit of ${MAX_INDEX}.`)
    }
  }
}

let memory: number | undefined

/** The memory of the machine, container or job. Asking for it reads system files, so it is asked for once. */
export function machineMemory(): number {
  memory ??= Math.min(totalmem(), cgroupLimits().bytes)
  return memory
}

/**
 * Runs `allocate` unless `bytes` are more than the machine has. Asking first matters: the system hands out pages
 * on first touch, so an impossible allocation succeeds and the process is killed while it fills them.
 */
export function withMemory<Arrays>(bytes: number, subject: string, allocate: () => Arrays): Arrays {
  const need = () => `${subject} needs ${formatBytes(bytes)} of memory`
  const limit = machineMemory()
  if (bytes > limit) throw new KrylovError('out-of-memory', `${need()}, and this machine has ${formatBytes(limit)}.`)
  try {
    return allocate()
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause
    throw new KrylovError('out-of-memory', `${need()}, which the system refused.`, { cause })
  }
}

/** Zeroed arrays of exactly this shape, for the caller to fill. */
export function allocateCsr(shape: CsrShape, subject: string): CsrMatrix {
  const { rows, cols, field, entries } = shape
  requireIndexable(shape, subject)
  return withMemory(csrBytes(shape), subject, () => ({
    rows,
    cols,
    field,
    rowPtr: new Int32Array(rows + 1),
    colIdx: new Int32Array(entries),
    values: new Float64Array(entries * widthOf(field)),
  }))
}

/** The same for triplets. */
export function allocateTriplets(shape: CsrShape, subject: string): Triplets {
  const { rows, cols, field, entries } = shape
  requireIndexable(shape, subject)
  return withMemory((4 + entryBytes(field)) * entries, subject, () => {
    const values = new Float64Array(entries * widthOf(field))
    return { rows, cols, field, rowIdx: new Int32Array(entries), colIdx: new Int32Array(entries), values }
  })
}
