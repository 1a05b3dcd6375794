// The work on a front, as phases of independent tasks. Each strip takes three: its tiles are formed, its diagonal block is
// eliminated, and the tiles below that become the factor's. In the last phase, the update's tiles are formed.
// No sum depends on how a strip is cut into tiles, or on which lane takes one.

import { addChildren, forgetRows, placeEntries } from './assembly'
import { fetch, near, putBack } from './far'
import { below, columns, enter, first, front, height, inFactor, inUpdate, split, widthAt } from './front'
import { Cursor, NEXT_TASK, PAUSE, Slot, STRIP, TILE, WORK_DONE } from './layout'
import { eliminateBlock } from './pivots'
import { array, hermitian, int, lane, open, setInt, sides, smallRoom, sourceRoom, targetRoom, updateOf } from './plan'
import { pack, subtractProduct } from './products'
import { ENTRY_WORK } from './sizes'
import { clear, copy, dropNegligible, padded, ROWS, VALUE } from './slivers'

const FORM = 0
const ELIMINATE = 1
const PHASES_OF_STRIP = 3

/** Lanes take whole subtrees from the list of jobs. Once one has done `budget` multiplications, all pause where they are. */
export function runJobs(
  part: i32,
  _begin: i32,
  jobCount: i32,
  plan: usize,
  signals: usize,
  budget: f64,
  jobs: usize,
): void {
  open(plan, part)
  forgetRows()
  const until = load<f64>(lane + WORK_DONE) + budget
  while (!paused(signals, until)) {
    if (int(lane, Cursor.Front) === int(lane, Cursor.End)) {
      const job = atomic.add<i32>(signals + 4 * NEXT_TASK, 1)
      if (job >= jobCount) return
      setInt(lane, Cursor.Front, int(jobs, 2 * job))
      setInt(lane, Cursor.End, int(jobs, 2 * job + 1))
    }
    advanceCursor()
  }
}

function advanceCursor(): void {
  enter(int(lane, Cursor.Front))
  const phase = int(lane, Cursor.Phase)
  const task = int(lane, Cursor.Task)
  const count = tasksIn(phase, TILE)
  if (task < count) runTask(phase, task, TILE)
  setInt(lane, Cursor.Task, task + 1 < count ? task + 1 : 0)
  if (task + 1 < count) return
  setInt(lane, Cursor.Phase, phase < lastPhase() ? phase + 1 : 0)
  if (phase === lastPhase()) setInt(lane, Cursor.Front, front + 1)
}

/** Lanes share one phase of a large front in the same way. */
export function runPhase(
  part: i32,
  _begin: i32,
  count: i32,
  plan: usize,
  signals: usize,
  budget: f64,
  shared: i32,
  phase: i32,
  tileRows: i32,
): void {
  open(plan, part)
  forgetRows()
  enter(shared)
  const until = load<f64>(lane + WORK_DONE) + budget
  while (!paused(signals, until)) {
    const task = atomic.add<i32>(signals + 4 * NEXT_TASK, 1)
    if (task >= count) return
    runTask(phase, task, tileRows)
  }
}

/** The tasks in a phase of a front, or −1 if it has no such phase. */
export function countTasks(_part: i32, shared: i32, phase: i32, plan: usize, tileRows: i32): i32 {
  open(plan, 0)
  enter(shared)
  return phase > lastPhase() ? -1 : tasksIn(phase, tileRows)
}

function paused(signals: usize, until: f64): bool {
  if (load<f64>(lane + WORK_DONE) >= until) atomic.store<i32>(signals + 4 * PAUSE, 1)
  return atomic.load<i32>(signals + 4 * PAUSE) !== 0
}

function piecesOf(count: i32, size: i32): i32 {
  return (count + size - 1) / size
}

function lastPhase(): i32 {
  return PHASES_OF_STRIP * piecesOf(columns, STRIP)
}

/** The first row that a strip's phase works on. */
function topOf(phase: i32): i32 {
  const column = STRIP * (phase / PHASES_OF_STRIP)
  return phase % PHASES_OF_STRIP === FORM ? column : column + padded(widthAt(column))
}

/** The last phase's tiles are counted as if the update were square. Those that fall outside it do nothing. */
function tasksIn(phase: i32, tileRows: i32): i32 {
  if (phase === lastPhase()) return sides * piecesOf(below, STRIP) * piecesOf(below, tileRows)
  return phase % PHASES_OF_STRIP === ELIMINATE ? 1 : sides * piecesOf(height - topOf(phase), tileRows)
}

function runTask(phase: i32, task: i32, tileRows: i32): void {
  const side = task % sides
  const ofUpdate = phase === lastPhase()
  const tiles = ofUpdate ? piecesOf(below, tileRows) : i32.MAX_VALUE
  const column = ofUpdate ? split + STRIP * (task / sides / tiles) : STRIP * (phase / PHASES_OF_STRIP)
  const top = (ofUpdate ? column : topOf(phase)) + tileRows * ((task / sides) % tiles)
  const bottom = min(top + tileRows, height)
  if (phase % PHASES_OF_STRIP === ELIMINATE) eliminateBlock(column)
  else if (top >= bottom) return
  else if (phase % PHASES_OF_STRIP === FORM) formTile(side, column, top, bottom)
  else transformTile(side, column, top, bottom)
}

/** The matrix's entries and the children's updates, less L₀D⁻¹L₁ᵀ of the strips before. */
function formTile(side: i32, column: i32, top: i32, bottom: i32): void {
  const width = widthAt(column)
  const address =
    column < split ? inFactor(side, column, top) : inUpdate(updateOf(front), below, side, column - split, top - split)
  const tile = near(address, targetRoom)
  const bytes = VALUE * width * (bottom - top)
  clear(tile, bytes)
  if (column < split) placeEntries(side, column, width, top, bottom, tile)
  addChildren(side, column, width, top, bottom, tile)

  const done = min(column, columns)
  for (let earlier = 0; earlier < done; earlier += STRIP) {
    const depth = widthAt(earlier)
    const across = fetch(inFactor(sides - 1 - side, earlier, column), VALUE * depth * padded(width), sourceRoom)
    pack(across, width, depth, array(Slot.Inverses) + VALUE * (first + earlier), hermitian)
    const down = fetch(inFactor(side, earlier, top), VALUE * depth * (bottom - top), sourceRoom)
    for (let row = 0; row < bottom - top; row += ROWS) {
      const toDiagonal = min(width, top + row + ROWS - column)
      subtractProduct(down + VALUE * depth * row, depth, tile + VALUE * width * row, toDiagonal)
    }
  }
  putBack(address, bytes, targetRoom)
  store<f64>(lane + WORK_DONE, load<f64>(lane + WORK_DONE) + (ENTRY_WORK + done) * width * (bottom - top))
}

/** L = AR */
function transformTile(side: i32, column: i32, top: i32, bottom: i32): void {
  const width = widthAt(column)
  const address = inFactor(side, column, top)
  const sliver = VALUE * width * ROWS
  const bytes = VALUE * width * (bottom - top)
  pack(fetch(inFactor(side, column, column), VALUE * width * padded(width), sourceRoom), width, width, 0, false)
  const tile = fetch(address, bytes, targetRoom)
  for (let at = tile; at < tile + bytes; at += sliver) {
    copy(at, smallRoom, sliver)
    clear(at, sliver)
    subtractProduct(smallRoom, width, at, width)
    dropNegligible(at, sliver)
  }
  putBack(address, bytes, targetRoom)
}
