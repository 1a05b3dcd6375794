import type { Pacer } from '../../runtime/pacer.js'
import { assemble } from '../../sparse/assemble.js'
import type { CsrMatrix, Triplets } from '../../sparse/types.js'
import type { RunListener } from '../records.js'

const LOWER = 1
const UPPER = 2

/** An entry, counted from 1, whose mirror image is listed too. */
export interface MirroredPair {
  readonly row: number
  readonly column: number
  readonly line: number
}

/**
 * Finds a position that a file lists on both sides of the diagonal, which mirroring would count twice. A file that
 * keeps to one triangle costs a single pass over its indices.
 */
export class TriangleWatch {
  private sides = 0
  /** Each entry's line, from the run that reached a second triangle on, and 0 before. Every pair has one end here. */
  private lines?: Float64Array

  constructor(
    private readonly rowIdx: Int32Array,
    private readonly colIdx: Int32Array,
  ) {}

  readonly onRun: RunListener = (begin, end, firstLine) => {
    const { rowIdx, colIdx } = this
    let { sides } = this
    for (let entry = begin; entry < end; entry++) {
      if (rowIdx[entry] !== colIdx[entry]) sides |= rowIdx[entry] > colIdx[entry] ? LOWER : UPPER
    }
    this.sides = sides
    if (sides !== (LOWER | UPPER)) return
    this.lines ??= new Float64Array(rowIdx.length)
    for (let entry = begin; entry < end; entry++) this.lines[entry] = firstLine + entry - begin
  }

  async findPair(triplets: Triplets, pacer: Pacer): Promise<MirroredPair | undefined> {
    const { rowIdx, colIdx, lines } = this
    if (!lines) return undefined
    const listed = await assemble(triplets, pacer)
    let pair: MirroredPair | undefined
    await pacer.inSlices(lines.length, (begin, end) => {
      for (let entry = begin; entry < end && !pair; entry++) {
        const row = rowIdx[entry]
        const column = colIdx[entry]
        if (lines[entry] && row !== column && isStored(listed, column, row)) {
          pair = { row: row + 1, column: column + 1, line: lines[entry] }
        }
      }
      return !pair
    })
    return pair
  }
}

function isStored({ rowPtr, colIdx }: CsrMatrix, row: number, column: number): boolean {
  let low = rowPtr[row]
  let high = rowPtr[row + 1]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (colIdx[middle] === column) return true
    if (colIdx[middle] < column) low = middle + 1
    else high = middle
  }
  return false
}
