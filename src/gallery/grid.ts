import type { Pacer } from '../runtime/pacer.js'
import { allocateCsr } from '../sparse/assemble-memory.js'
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
  readonly columns: Int32Array
  readonly values: Float64Array
}

/** The operator's matrix. `name` begins the message if it is too large. */
export async function gridMatrix(operator: GridOperator, name: string, pacer: Pacer): Promise<CsrMatrix> {
  const { nodes, unknownsPerNode, field, offsets } = operator
  const [nx, ny, nz] = nodes
  const rows = nx * ny * nz * unknownsPerNode
  let entries = 0
  for (const [x, y, z] of offsets) {
    entries += (nx - Math.abs(x)) * (ny - Math.abs(y)) * (nz - Math.abs(z)) * unknownsPerNode ** 2
  }
  const matrix = allocateCsr({ rows, cols: rows, field, entries }, name)

  const rowsByFaces: NodeRows[] = []
  await pacer.inSlices(nx * ny * nz, (begin, end) => {
    for (let node = begin; node < end; node++) {
      const line = Math.floor(node / nx)
      const x = facesAt(node % nx, nx)
      const y = facesAt(line % ny, ny)
      const z = facesAt(Math.floor(line / ny), nz)
      const faces = x + 4 * y + 16 * z
      rowsByFaces[faces] ??= nodeRows(operator, [sidesOf(x), sidesOf(y), sidesOf(z)])
      append(matrix, node * unknownsPerNode, unknownsPerNode, rowsByFaces[faces])
    }
  })
  return matrix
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
  return { columns: Int32Array.from(columns), values: Float64Array.from(values) }
}

function append(matrix: CsrMatrix, firstRow: number, rowCount: number, { columns, values }: NodeRows): void {
  const { rowPtr, colIdx, values: matrixValues } = matrix
  const start = rowPtr[firstRow]
  const firstValue = start * widthOf(matrix.field)
  for (let at = 0; at < columns.length; at++) colIdx[start + at] = firstRow + columns[at]
  for (let at = 0; at < values.length; at++) matrixValues[firstValue + at] = values[at]
  for (let row = 1; row <= rowCount; row++) rowPtr[firstRow + row] = start + (row * columns.length) / rowCount
}
