import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import { seek } from '../../sparse/search.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { type Matrix, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import type { KernelName, Machine } from './machine.js'
import { type Cut, fillDiagonal, fillRows, layOutRows, type Rows, type Selection } from './rows.js'

/** Entries below which a second thread costs more than it saves. */
const GRAIN = 16_000

export interface CpuMatrix extends Matrix {
  /** Each thread's rows. */
  readonly bounds: readonly number[]
  /** The kernels that make up a product, with the arguments that come before x and y. */
  readonly passes: readonly { kernel: KernelName; args: readonly number[] }[]
}

/** Stores plain CSR or, for a Hermitian matrix, half of each thread's diagonal block and all that lies outside them. */
export async function buildMatrix(
  machine: Machine,
  scope: Scope,
  source: Source,
  type: ValueType,
  pacer: Pacer,
): Promise<CpuMatrix> {
  const { heap } = machine
  const { host } = source.staged
  const { rows, cols, rowPtr } = host
  const bounds = balance(host, machine.partsFor(rowPtr[rows], GRAIN))
  const store = async (selection: Selection): Promise<number[]> => {
    const stored: Rows = await layOutRows(heap, scope, rows, selection, type, pacer)
    await fillRows(heap, source, stored, type, pacer)
    return [stored.starts, stored.columns, stored.values]
  }
  const rowStart: Cut = (row) => rowPtr[row]
  const rowEnd: Cut = (row) => rowPtr[row + 1]

  if (!source.hermitian) {
    const args = [...(await store([[rowStart, rowEnd]])), Number(rows === cols)]
    return { rows, cols, type, bounds, passes: [{ kernel: 'multiply', args }] }
  }

  const partOf = partFinder(bounds)
  const blockStart: Cut = (row) => seek(host, row, bounds[partOf(row)])
  const blockEnd: Cut = (row) => seek(host, row, bounds[partOf(row) + 1])
  const diagonal = heap.allocate(scope, VALUE_TYPES[type].bytes * rows)
  await fillDiagonal(heap, source, diagonal, type, pacer)
  const single = bounds.length === 2
  const half = await store([[single ? rowStart : blockStart, (row) => seek(host, row, row)]])
  const passes: CpuMatrix['passes'][number][] = [{ kernel: 'multiplyHalf', args: [...half, diagonal] }]
  if (!single) {
    const rest = await store([
      [rowStart, blockStart],
      [blockEnd, rowEnd],
    ])
    passes.push({ kernel: 'addRest', args: rest })
  }
  return { rows, cols, type, bounds, passes }
}

/** Cuts the rows into parts of about equal work, counting a row as one entry. */
function balance({ rows, rowPtr }: CsrMatrix, parts: number): number[] {
  const share = (rowPtr[rows] + rows) / parts
  const bounds = [0]
  for (let row = 0; bounds.length < parts; ) {
    if (rowPtr[row] + row >= share * bounds.length) bounds.push(row)
    else row++
  }
  return [...bounds, rows]
}

/** Finds a row's part, quickly when rows are asked for in order. */
function partFinder(bounds: readonly number[]): (row: number) => number {
  let part = 0
  return (row) => {
    if (row < bounds[part]) part = 0
    while (row >= bounds[part + 1]) part++
    return part
  }
}
