import type { Pacer } from '../runtime/pacer.js'
import { allocateCsr } from '../sparse/assembly/memory.js'
import type { RowSource } from '../sparse/distributed/slab.js'
import { type CsrMatrix, type Field, type HostVector, widthOf } from '../sparse/types.js'

export type PerAxis<Value> = readonly [x: Value, y: Value, z: Value]

/** The step from a node to itself or a neighbour: −1, 0 or 1 along each axis. */
export type Offset = PerAxis<number>

/** Whether the grid goes on below and above a node, along one axis. */
export interface Sides {
  readonly below: boolean
  readonly above: boolean
}

/** An operator on a box of nodes, numbered x fastest, whose rows depend only on which faces a node lies on. */
export interface GridOperator {
  readonly nodes: PerAxis<number>
  readonly unknownsPerNode: number
  readonly field: Field
  /** The first node's place in cells, and the cells along a unit edge. By default, the nodes are the inner ones. */
  readonly placement?: { readonly first: PerAxis<number>; readonly cells: number }
  /** In the order of `BOX`, which makes the columns ascend. */
  readonly offsets: readonly Offset[]
  /** The value, as [re] or [re, im], in the row of a node's unknown i and the column of its neighbour's unknown j. */
  coupling(offset: Offset, sides: PerAxis<Sides>, i: number, j: number): readonly number[]
}

const STEPS = [-1, 0, 1]

/** A node and its 26 neighbours. */
export const BOX: readonly Offset[] = STEPS.flatMap((z) => STEPS.flatMap((y) => STEPS.map((x): Offset => [x, y, z])))

/** A node and the six neighbours along the axes. */
export const STAR: readonly Offset[] = BOX.filter(([x, y, z]) => Math.abs(x) + Math.abs(y) + Math.abs(z) <= 1)

/** The rows of one node, one after another and all equally long. Columns count from the node's first unknown. */
interface NodeRows {
  readonly length: number
  readonly columns: Int32Array
  readonly values: Float64Array
}

/** An operator's matrix, of which any rows can be made without the others. */
export class GridMatrix implements RowSource {
  readonly rows: number
  readonly cols: number
  readonly field: Field
  readonly entries: number
  private readonly rowsByFaces: NodeRows[] = []

  constructor(
    private readonly operator: GridOperator,
    readonly name: string,
    private readonly pacer: Pacer,
  ) {
    const { nodes, unknownsPerNode, field, offsets } = operator
    const [nx, ny, nz] = nodes
    this.rows = nx * ny * nz * unknownsPerNode
    this.cols = this.rows
    this.field = field
    const pairs = ([x, y, z]: Offset): number => (nx - Math.abs(x)) * (ny - Math.abs(y)) * (nz - Math.abs(z))
    this.entries = offsets.reduce((sum, offset) => sum + pairs(offset) * unknownsPerNode ** 2, 0)
  }

  whole(): Promise<CsrMatrix> {
    return this.fill(0, this.rows, this.entries)
  }

  async lengths(begin: number, end: number): Promise<Uint8Array> {
    const { unknownsPerNode } = this.operator
    const lengths = new Uint8Array(end - begin)
    await this.pacer.inSlices(lengths.length, (from, to) => {
      for (let at = from; at < to; at++) lengths[at] = this.rowsAt(Math.floor((begin + at) / unknownsPerNode)).length
    })
    return lengths
  }

  async read(begin: number, end: number): Promise<CsrMatrix> {
    const lengths = await this.lengths(begin, end)
    let entries = 0
    for (let at = 0; at < lengths.length; at++) entries += lengths[at]
    return this.fill(begin, end, entries)
  }

  private async fill(begin: number, end: number, entries: number): Promise<CsrMatrix> {
    const { unknownsPerNode, field } = this.operator
    const matrix = allocateCsr({ rows: end - begin, cols: this.rows, field, entries }, this.name)
    await this.pacer.inSlices(matrix.rows, (from, to) => {
      for (let row = from; row < to; row++) {
        const node = Math.floor((begin + row) / unknownsPerNode)
        const firstUnknown = node * unknownsPerNode
        append(matrix, row, firstUnknown, begin + row - firstUnknown, this.rowsAt(node))
      }
    })
    return matrix
  }

  private rowsAt(node: number): NodeRows {
    const { nodes } = this.operator
    const line = Math.floor(node / nodes[0])
    const x = facesAt(node % nodes[0], nodes[0])
    const y = facesAt(line % nodes[1], nodes[1])
    const z = facesAt(Math.floor(line / nodes[1]), nodes[2])
    const faces = x + 4 * y + 16 * z
    this.rowsByFaces[faces] ??= nodeRows(this.operator, [sidesOf(x), sidesOf(y), sidesOf(z)])
    return this.rowsByFaces[faces]
  }
}

/** The nodes' positions in the unit square or cube, as a vector for each axis. */
export function gridCoordinates({ nodes, placement }: GridOperator): HostVector[] {
  const [nx, ny, nz] = nodes
  const { first, cells } = placement ?? { first: [1, 1, 1], cells: nx + 1 }
  const strides = placement || nz > 1 ? [1, nx, nx * ny] : [1, nx]
  return strides.map((stride, axis) => ({
    field: 'real',
    values: new Float64Array(nx * ny * nz).map(
      (_, node) => (first[axis] + (Math.floor(node / stride) % nodes[axis])) / cells,
    ),
  }))
}

/** Bit 0 is set on an axis's lower face and bit 1 on its upper one. */
function facesAt(coordinate: number, count: number): number {
  return (coordinate === 0 ? 1 : 0) | (coordinate === count - 1 ? 2 : 0)
}

function sidesOf(faces: number): Sides {
  return { below: !(faces & 1), above: !(faces & 2) }
}

function nodeRows(operator: GridOperator, sides: PerAxis<Sides>): NodeRows {
  const { nodes, unknownsPerNode, offsets } = operator
  const inside = offsets.filter((offset) =>
    offset.every((step, axis) => step === 0 || (step < 0 ? sides[axis].below : sides[axis].above)),
  )
  const columns: number[] = []
  const values: number[] = []
  for (let i = 0; i < unknownsPerNode; i++) {
    for (const offset of inside) {
      const [x, y, z] = offset
      for (let j = 0; j < unknownsPerNode; j++) {
        columns.push((x + nodes[0] * (y + nodes[1] * z)) * unknownsPerNode + j)
        values.push(...operator.coupling(offset, sides, i, j))
      }
    }
  }
  return {
    length: columns.length / unknownsPerNode,
    columns: Int32Array.from(columns),
    values: Float64Array.from(values),
  }
}

/** Makes the row of a node's unknown i the matrix's next. */
function append(
  matrix: CsrMatrix,
  row: number,
  firstUnknown: number,
  i: number,
  { length, columns, values }: NodeRows,
): void {
  const { rowPtr, colIdx, values: matrixValues } = matrix
  const width = widthOf(matrix.field)
  const start = rowPtr[row]
  for (let at = 0; at < length; at++) colIdx[start + at] = firstUnknown + columns[at]
  for (let at = 0; at < width * length; at++) matrixValues[width * start + at] = values[width * length * i + at]
  rowPtr[row + 1] = start + length
}
