// The unconnected parts of a matrix in which every row sums to zero, as those of a Neumann problem do. A constant on
// such a part is a null vector.
import { anywhere, largest } from '../../runtime/communicator.js'
import { identityOrder } from '../rearrange.js'
import { sampleOf } from '../sampling.js'
import { locate, placeIn } from '../search.js'
import { type CsrMatrix, widthOf } from '../types.js'
import { magnitudeAt } from '../values.js'
import { atGhosts, type Share } from './share.js'

/** Entries that were printed with fewer digits than this are taken to be exact. */
const FEWEST_DIGITS = 5
/** A row is grounded if its sum is over this share of its magnitudes, which no printing explains. */
export const GROUNDED = 5 * 10 ** -FEWEST_DIGITS
/** The share that the rounding errors of assembly may leave. */
const ASSEMBLY_ERROR = 1e-13
/** Rounding leaves sums of both signs, the largest of which are within this factor of each other. */
const EVEN = 30
/** A few stray sums add up to less than this share of the 2-norm of the rows' sizes. */
const STRAY = 10 * Number.EPSILON
const MOST_SWEEPS = 4
const SAMPLED = { entries: 200, rows: 500 }

export interface Part {
  /** In the whole matrix. */
  readonly firstRow: number
  readonly rows: number
  /** If its rows sum to zero only as far as its entries have digits: how many those are. */
  readonly digits?: number
}

export interface FloatingParts {
  /** By their first rows. */
  readonly parts: readonly Part[]
  /** For each of this rank's rows, the index of its part, or −1. */
  readonly labels: Int32Array
}

/** Connected rows. A row's size is the sum of its magnitudes. */
interface Component {
  rows: number
  /** The largest shares of a row's size that it sums to, with the sign of its diagonal and against it. */
  surplus: number
  deficit: number
  /** Of the rows' sums, with those signs. */
  sum: number
  /** Of the rows' sizes. */
  norm: number
}

/** Every rank must ask, and all get the same parts. */
export function floatingParts(share: Share): FloatingParts | undefined {
  const { communicator, block, firstRow } = share
  if (!anywhere(communicator, !allReachGround(share))) return undefined
  const { roots, count } = rootsOf(block)
  const own = new Map<number, Component>()
  for (let begin = 0, end = 0; begin < block.rows; begin = end) {
    if (count === 1) end = block.rows
    while (end < block.rows && roots[end] === roots[begin]) end++
    merge(own, firstRow + roots[begin], measureRows(share, begin, end))
  }

  const wholeRoot = rootsAcrossRanks(share, roots)
  const components = new Map<number, Component>()
  for (const [root, component] of communicator.gather([...own]).flat()) merge(components, wholeRoot(root), component)
  const digits = largest(communicator, digitsOf(block))
  const parts = [...components]
    .flatMap(([root, component]) => asPart(root, component, digits) ?? [])
    .sort((a, b) => a.firstRow - b.firstRow)
  if (parts.length === 0) return undefined
  const indices = new Map(parts.map((part, index) => [part.firstRow, index]))
  const labelOf = (root: number): number => indices.get(wholeRoot(firstRow + root)) ?? -1
  if (count === 1) return { parts, labels: roots.fill(labelOf(0)) }
  // A root comes before the rest of its rows.
  const labels = new Int32Array(block.rows)
  for (let row = 0; row < block.rows; row++) labels[row] = roots[row] < row ? labels[roots[row]] : labelOf(row)
  return { parts, labels }
}

/** Whether A·ones is zero, as far as its digits tell. For most matrices each rank's first row settles it. */
export function rowsSumToZero(share: Share): boolean {
  const { communicator, block } = share
  let row = 0
  while (row < block.rows && !isGrounded(share, row)) row++
  if (anywhere(communicator, row < block.rows)) return false
  const labels = floatingParts(share)?.labels ?? new Int32Array(block.rows).fill(-1)
  return !anywhere(
    communicator,
    labels.some((label, at) => label < 0 && measureRows(share, at, at + 1).norm > 0),
  )
}

/** Sums of one sign are a weak grounding, or a stiff tie between grounded unknowns. A lone row is an empty one. */
function asPart(firstRow: number, component: Component, digits: number): Part | undefined {
  const { rows, surplus, deficit, sum, norm } = component
  const worst = Math.max(surplus, deficit)
  const even = worst <= EVEN * Math.min(surplus, deficit)
  if (rows > 1 && worst <= ASSEMBLY_ERROR && (even || Math.abs(sum) <= STRAY * norm)) return { firstRow, rows }
  return even && rows > 1 && digits >= FEWEST_DIGITS && worst <= 5 * 10 ** -digits
    ? { firstRow, rows, digits }
    : undefined
}

function merge(components: Map<number, Component>, root: number, more: Component): void {
  const component = components.get(root)
  if (!component) return void components.set(root, { ...more })
  component.rows += more.rows
  component.surplus = Math.max(component.surplus, more.surplus)
  component.deficit = Math.max(component.deficit, more.deficit)
  component.sum += more.sum
  component.norm = hypot(component.norm, more.norm)
}

/** Clears most matrices after a look at one entry of each row. False proves nothing. */
function allReachGround(share: Share): boolean {
  const { rows, field, rowPtr, colIdx, values } = share.block
  const width = widthOf(field)
  // Otherwise the sweeps would measure most rows, and the search for parts all of them again.
  if (rows > 0 && !sampleOf(rows, SAMPLED.rows).some((row) => isGrounded(share, row))) return false
  const grounded = new Uint8Array(rows)
  let left = rows
  for (let sweep = 0, before = -1; sweep < MOST_SWEEPS && left > 0 && left !== before; sweep++) {
    before = left
    for (let step = 0; step < rows; step++) {
      const row = sweep % 2 ? rows - 1 - step : step
      if (grounded[row]) continue
      let k = rowPtr[row]
      while (k < rowPtr[row + 1] && !(grounded[colIdx[k]] === 1 && values[width * k] !== 0)) k++
      if (k === rowPtr[row + 1] && !isGrounded(share, row)) continue
      grounded[row] = 1
      left--
    }
  }
  return left === 0
}

function isGrounded(share: Share, row: number): boolean {
  const { surplus, deficit } = measureRows(share, row, row + 1)
  return surplus + deficit > GROUNDED
}

/** A sum that adding up could have left counts as zero. */
function measureRows({ block, coupling, boundary }: Share, begin: number, end: number): Component {
  const width = widthOf(block.field)
  const component = { rows: end - begin, surplus: 0, deficit: 0, sum: 0, norm: 0 }
  for (let row = begin, place = placeIn(boundary, begin); row < end; row++) {
    let re = 0
    let im = 0
    let size = 0
    let count = 0
    for (let piece = place < boundary.length && boundary[place] === row ? 1 : 0; piece >= 0; piece--) {
      const { rowPtr, values } = piece ? coupling : block
      const at = piece ? place++ : row
      for (let k = width * rowPtr[at], to = width * rowPtr[at + 1]; k < to; k += width, count++) {
        re += values[k]
        if (width === 2) im += values[k + 1]
        size += Math.abs(values[k]) + (width === 2 ? Math.abs(values[k + 1]) : 0)
      }
    }
    component.norm = hypot(component.norm, size)
    const left = Math.abs(re) + Math.abs(im)
    if (left <= Number.EPSILON * (1 + Math.sqrt(count) / 2) * size) continue
    const withDiagonal = (block.values[width * locate(block, row, row)] ?? 1) < 0 === re < 0
    if (withDiagonal) component.surplus = Math.max(component.surplus, left / size)
    else component.deficit = Math.max(component.deficit, left / size)
    component.sum += withDiagonal ? left : -left
  }
  return component
}

/** Several times as quick as `Math.hypot`. */
function hypot(a: number, b: number): number {
  return a > b ? a * Math.sqrt(1 + (b / a) ** 2) : b && b * Math.sqrt(1 + (a / b) ** 2)
}

/** The least member of a set, among sets whose members each point to a smaller one or to themselves. */
function find(parents: Int32Array, member: number): number {
  let at = member
  while (parents[at] !== at) at = parents[at] = parents[parents[at]]
  return at
}

/** Says whether they were apart. */
function join(parents: Int32Array, a: number, b: number): boolean {
  const first = find(parents, a)
  const second = find(parents, b)
  parents[Math.max(first, second)] = Math.min(first, second)
  return first !== second
}

/** For each row, the first that entries other than zero connect it to. Also says how many such roots there are. */
function rootsOf(matrix: CsrMatrix): { roots: Int32Array; count: number } {
  const { rows, rowPtr, colIdx } = matrix
  const parents = new Int32Array(rows)
  let count = 0
  // Each row's first entry joins most rows, and a few more entries usually join the rest.
  for (let row = 0; row < rows; row++) {
    const k = rowPtr[row]
    const follows = k < rowPtr[row + 1] && colIdx[k] < row && magnitudeAt(matrix, k) > 0
    parents[row] = follows ? parents[colIdx[k]] : row
    if (!follows) count++
  }
  for (let row = 0; row < rows && count > 1; row++) {
    for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
      if (parents[colIdx[k]] !== parents[row] && magnitudeAt(matrix, k) > 0 && join(parents, row, colIdx[k])) count--
    }
  }
  if (count === 1) return { roots: parents.fill(0), count }
  for (let row = 0; row < rows; row++) parents[row] = parents[parents[row]]
  return { roots: parents, count }
}

/** Takes the root of any rank's component to that of the whole matrix's. */
function rootsAcrossRanks(share: Share, roots: Int32Array): (root: number) => number {
  const { communicator, firstRow, coupling, boundary } = share
  if (communicator.size === 1) return (root) => root
  const theirs = atGhosts(share, { field: 'real', values: Float64Array.from(roots).map((root) => firstRow + root) })
  const links = new Map<string, [number, number]>()
  for (const [at, row] of boundary.entries()) {
    for (let k = coupling.rowPtr[at]; k < coupling.rowPtr[at + 1]; k++) {
      const link: [number, number] = [firstRow + roots[row], theirs.values[coupling.colIdx[k]]]
      if (magnitudeAt(coupling, k) > 0) links.set(link.join(), link)
    }
  }
  const all = communicator.gather([...links.values()]).flat()
  const linked = Int32Array.from(new Set(all.flat())).sort()
  const parents = identityOrder(linked.length)
  for (const [a, b] of all) join(parents, placeIn(linked, a), placeIn(linked, b))
  return (root) => (linked[placeIn(linked, root)] === root ? linked[find(parents, placeIn(linked, root))] : root)
}

/** The most significant digits in a sample of the entries. One that is exact in single precision has at most 7. */
function digitsOf({ values }: CsrMatrix): number {
  let most = 0
  for (let sample = 0; sample < SAMPLED.entries && values.length > 0; sample++) {
    const value = Math.abs(values[Math.floor((sample * values.length) / SAMPLED.entries)])
    const digits = value.toExponential().replace(/\.|e.*/g, '').length
    most = Math.max(most, Math.fround(value) === value ? Math.min(7, digits) : digits)
  }
  return most
}
