// What a tree's fronts take in time and memory, and where their updates wait for their parents.
import { Bytes, Ints, List, NONE } from '../../../../runtime/kernels/arrays'
import { trapezoidBytes } from './front'
import { padded, VALUE } from './slivers'

/** What a front, and each entry of it, cost beside their products, in multiplications. */
const FRONT_WORK: f64 = 5000
export const ENTRY_WORK: f64 = 20

/** Finds each front's offset in the factor and the work of its subtree, which starts as zero. `totals` gets the whole work and the greatest height. */
export function sizeFronts(
  _part: i32,
  sides: i32,
  count: i32,
  firstColumn: Ints,
  below: Ints,
  parent: Ints,
  offsets: List<f64>,
  subtree: List<f64>,
  totals: List<f64>,
): void {
  offsets[0] = 0
  for (let front = 0; front < count; front++) {
    const columns = firstColumn[front + 1] - firstColumn[front]
    const height = padded(columns) + padded(below[front])
    offsets[front + 1] = offsets[front] + sides * trapezoidBytes(columns, height)
    const width = <f64>columns
    const rows = width + below[front]
    const work = (width * (width * width + 3 * rows * below[front])) / 6 + FRONT_WORK + 0.5 * ENTRY_WORK * rows * rows
    subtree[front] += work
    if (parent[front] !== NONE) subtree[parent[front]] += subtree[front]
    totals[0] += work
    totals[1] = max(totals[1], <f64>height)
  }
}

/**
 * Gives each update its offset in a region that starts with a stack for each lane, or −1 − its offset on a lane's
 * stack. The updates are those of the matrix's `sides` or, if that is 0, of this many `vectors`. The matrix's top
 * fronts are factored one after another, so their updates are stacked too, where the lanes' stacks were. Returns the
 * region's bytes, and leaves those of a lane's stack in `peaks[0]`.
 */
export function placeUpdates(
  _part: i32,
  lanes: i32,
  count: i32,
  below: Ints,
  parent: Ints,
  isTop: Bytes,
  sides: i32,
  vectors: i32,
  ends: Bytes,
  ofChildren: List<f64>,
  peaks: List<f64>,
  offsets: List<f64>,
): f64 {
  // A front and its children use opposite ends of a stack, so that no update ever moves.
  for (let front = count - 1; front >= 0; front--) ends[front] = parent[front] === NONE ? 0 : ends[parent[front]] ^ 1

  // Jobs leave a lane's stack empty, so one pass fills that and the top's.
  const used = peaks.from(2)
  let apart: f64 = 0
  for (let front = 0; front < count; front++) {
    const stack = <i32>isTop[front]
    const own = 2 * stack + ends[front]
    const rows = padded(below[front])
    const bytes = sides > 0 ? sides * trapezoidBytes(below[front], rows) : <f64>VALUE * rows * vectors
    if (isStacked(front, parent, isTop, sides)) {
      offsets[front] = used[own] + ends[front] * bytes
      used[own] += bytes
      ofChildren[parent[front]] += bytes
    } else {
      offsets[front] = apart
      apart += bytes
    }
    peaks[stack] = max(peaks[stack], used[own] + used[own ^ 1])
    used[own ^ 1] -= ofChildren[front]
  }

  const stacks = max(lanes * peaks[0], peaks[1])
  for (let front = 0; front < count; front++) {
    const inStack = ends[front] ? peaks[isTop[front]] - offsets[front] : offsets[front]
    if (!isStacked(front, parent, isTop, sides)) offsets[front] += stacks
    else offsets[front] = isTop[front] ? inStack : -1 - inStack
  }
  return stacks + apart
}

function isStacked(front: i32, parent: Ints, isTop: Bytes, sides: i32): bool {
  return parent[front] !== NONE && (isTop[front] ? sides > 0 : !isTop[parent[front]])
}
