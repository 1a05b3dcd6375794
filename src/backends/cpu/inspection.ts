import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { type Inspection, type RowMeasures, WEAK_DIAGONAL } from '../../sparse/inspection.js'
import { judgeSymmetry, SYMMETRY_ROUNDING, type Symmetry, symmetryOf } from '../../sparse/symmetry.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { realParts } from '../../sparse/values.js'
import { VALUE_TYPES, valueTypeOf } from '../handles.js'
import type { CpuVector } from './heap.js'
import type { KernelName, Machine } from './machine.js'
import { shareRows, Window } from './window.js'

/** The solve that follows will fill at least this many vectors, and half of the matrix's size. */
const VECTORS = 9

/**
 * Each thread's record of findings, as in kernels/inspection.ts. `grounding` is an offset in bytes, and the others
 * count integers.
 */
const RECORD = { bytes: 64, traits: 6, mismatch: 7, unmatched: 8, grounding: 40 }
const ASYMMETRIC = 2
const NO_MIRROR = 4

interface CpuInspection extends Inspection {
  /** Each row has a nonzero left of the diagonal, or else a sum of at least this share of its 1-norm. */
  readonly grounding: number
}

/** Kernels measure the rows and, for most Hermitian matrices, find that they are. The host judges the symmetry of any other. */
export function inspectOnCpu(
  machine: Machine,
  host: CsrMatrix,
  { rowMax, diagonal }: RowMeasures<CpuVector>,
  pacer: Pacer,
): Promise<CpuInspection> {
  const { heap, threads } = machine
  const { rows, field } = host
  const type = valueTypeOf(field, 'double')
  const { bytes } = VALUE_TYPES[type]
  return withScope(async (scope) => {
    heap.expect(((4 + bytes) * host.colIdx.length) / 2 + VECTORS * bytes * rows)
    const records = heap.zeros(scope, RECORD.bytes * threads)
    const addresses = Array.from({ length: threads }, (_, part) => records + RECORD.bytes * part)
    const extremes = addresses.map((address) => heap.doubles(address, 3).fill(Number.POSITIVE_INFINITY, 0, 1))
    const groundings = addresses.map((address) => heap.doubles(address + RECORD.grounding, 1).fill(1))
    const found = (at: number): number[] => addresses.map((address) => heap.integers(address, at + 1)[at])
    const run = (name: KernelName, bounds: readonly number[], args: readonly number[]): void =>
      machine.pool.run(machine.kernel(type, name), bounds, args)

    // If the whole matrix is in the heap, threads look the mirror images up. Otherwise one thread matches them as the
    // rows pass by.
    const matcher = new Window(heap, scope, host).resident ? undefined : mirrorMatcher(machine, scope, host, rowMax)
    await shareRows(machine, host, pacer, (bounds, arrays) => {
      run('measureRows', bounds, [...arrays, WEAK_DIAGONAL, rowMax.address, diagonal.address, records])
      matcher?.match(bounds, arrays)
    })
    const seekMirrors = async (): Promise<Symmetry | undefined> => {
      const seek = (upper: number): Promise<void> =>
        shareRows(machine, host, pacer, (bounds, arrays) =>
          run('seekMirrors', bounds, [...arrays, upper, SYMMETRY_ROUNDING, rowMax.address, records]),
        )
      await seek(0)
      const paired = found(RECORD.unmatched).reduce((sum, count) => sum + count) === 0
      if (!paired) await seek(1)
      const mismatch = union(found(RECORD.mismatch))
      return mismatch & ASYMMETRIC
        ? undefined
        : symmetryOf(field, undefined, false, { paired: paired && !(mismatch & NO_MIRROR), exact: mismatch === 0 })
    }
    const values = heap.doubles(rowMax.address, (bytes / 8) * rows)
    const symmetry =
      (matcher ? matcher.symmetry() : await seekMirrors()) ??
      (await judgeSymmetry(host, realParts({ field, values }), pacer))

    const [least, greatest, sums] = [0, 1, 2].map((at) => extremes.map((own) => own[at]))
    return {
      rowMaxRange: [Math.min(...least), Math.max(...greatest)],
      diagonalTraits: union(found(RECORD.traits)),
      infinityNorm: Math.max(...sums),
      symmetry,
      grounding: Math.min(...groundings.map(([own]) => own)),
    }
  })
}

function union(flags: readonly number[]): number {
  return flags.reduce((all, some) => all | some)
}

/** `match` takes a matrix's rows in order. `symmetry` is then undefined unless A is Aᴴ or Aᵀ, on a symmetric pattern. */
function mirrorMatcher(machine: Machine, scope: Scope, { rows, field, colIdx }: CsrMatrix, rowMax: CpuVector) {
  const { heap } = machine
  const type = valueTypeOf(field, 'double')
  const capacity = Math.floor(colIdx.length / 2)
  const unmatched = heap.allocate(scope, 8 * (rows + 1))
  const saved = heap.allocate(scope, (4 + VALUE_TYPES[type].bytes) * capacity)
  heap.clear(unmatched, 8)
  const verdict = heap.zeros(scope, 4 * 4)
  let matched: number | undefined = 0
  return {
    match(bounds: readonly number[], arrays: readonly number[]): void {
      if (matched === undefined) return
      const args = [...arrays, capacity, unmatched, saved, SYMMETRY_ROUNDING, rowMax.address, verdict]
      const more = machine.runHere(type, 'matchMirrors', bounds[0], bounds[bounds.length - 1], args)
      matched = more < 0 ? undefined : matched + more
    },
    symmetry(): Symmetry | undefined {
      if (matched !== heap.integers(unmatched + 8 * rows, 2)[1]) return undefined
      const [inexact, untransposed, row, column] = heap.integers(verdict, 4)
      const asymmetry = row > 0 ? { row: row - 1, column: column - 1 } : undefined
      return symmetryOf(field, asymmetry, !untransposed, { paired: true, exact: !inexact })
    },
  }
}
