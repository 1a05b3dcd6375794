// Improves a separator in the manner of Fiduccia and Mattheyses. A pass moves nodes from the separator to one side only,
// which pulls their neighbours on the other side into it, and goes back to the best state that it met.
import { Ints, newList, newRecord, newRecords, Records } from '../../../../runtime/kernels/arrays'
import { Buckets, Link } from './buckets'
import { LEFT, Level, RIGHT, SEPARATOR } from './graph'
import { costOf, Separator } from './separator'

/** The queue has this many buckets of losses, of which a quarter are for negative ones. */
const KEYS = 64
/** A bucket is at most 2⁻³ of an average node's weight wide. */
const PRECISION_BITS = 3
const MOST_PASSES = 6
/** A level with fewer nodes gets only one pass to each side. */
const SMALL_LEVEL = 500
/** Neither side may grow beyond this share of the weight. */
const LARGEST_SHARE: f32 = 0.7
/**
 * Shifting a separator of n nodes by one layer takes n moves, and meanwhile it has about √n more nodes. So a pass gives
 * up after `PATIENCE`·n moves without a gain, or once it has `SLACK`·√n nodes more than its best.
 */
const PATIENCE = 4
const SLACK: f32 = 1.4

@unmanaged
class Move extends Link {
  /** How much heavier the move would make the separator. */
  loss: i32
  node: i32
}

@unmanaged
export class Refiner {
  private separator: Separator
  private moves: Records<Move>
  private made: Ints
  private queue: Buckets
  /** The bits of a loss that the queue ignores. */
  private rounding: i32

  /** For levels of at most this many nodes. */
  static create(separator: Separator, nodes: i32): Refiner {
    const refiner = newRecord<Refiner>()
    refiner.separator = separator
    refiner.moves = newRecords<Move>(nodes)
    refiner.made = newList<i32>(nodes + 1)
    refiner.queue = Buckets.create(KEYS)
    return refiner
  }

  refine(level: Level): void {
    const separator = this.separator
    this.rounding = max(0, 31 - clz(separator.total / level.nodes) - PRECISION_BITS)
    let side = separator.left < separator.right ? LEFT : RIGHT
    for (let passes = 1; passes <= (level.nodes < SMALL_LEVEL ? 2 : MOST_PASSES); passes++) {
      if (!this.pass(level, side) && passes > 1) return
      side ^= LEFT | RIGHT
    }
  }

  /** Returns whether it found a better state. */
  private pass(level: Level, side: u8): bool {
    const separator = this.separator
    const opposite = side ^ (LEFT | RIGHT)
    this.queue.clear()
    for (let at = 0; at < separator.count; at++) this.offer(level, separator.members[at], opposite)

    const patience = PATIENCE * separator.count + 2
    const slack = (SLACK * <f32>separator.weight) / sqrt<f32>(<f32>separator.count + 1)
    const heaviest = <i32>(LARGEST_SHARE * <f32>separator.total)
    let growing = side === LEFT ? separator.left : separator.right
    let shrinking = separator.left + separator.right - growing
    let best = separator.cost
    let bestCount = separator.count
    let bestMade = 0
    let made = 0
    while (made - bestMade < patience) {
      const move = changetype<Move | null>(this.queue.takeLeast())
      if (!move || growing + level.weights[move.node] > heaviest) break
      const pulled = level.weights[move.node] + move.loss
      growing += level.weights[move.node]
      shrinking -= pulled
      const cost = costOf(separator.total, growing, shrinking)
      if (cost > best + slack) break
      level.sides[move.node] = side
      this.made[made++] = move.node
      this.pullNeighbours(level, move.node, pulled, opposite, this.made.from(made))
      if (cost >= best) continue
      best = cost
      bestMade = made
      bestCount = separator.count
      separator.left = side === LEFT ? growing : shrinking
      separator.right = side === LEFT ? shrinking : growing
    }
    for (let at = bestMade; at < made; at++) level.sides[this.made[at]] = SEPARATOR
    for (let at = bestCount; at < separator.count; at++) level.sides[separator.members[at]] = opposite
    separator.dropLeavers(level)
    return bestMade > 0
  }

  /** Queues the move of a member. */
  private offer(level: Level, node: i32, opposite: u8): void {
    const sides = level.sides
    const neighbours = level.neighbours
    const weights = level.weights
    let loss = -weights[node]
    for (let k = level.starts[node], to = level.starts[node + 1]; k < to; k++) {
      loss += weights[neighbours[k]] & -i32(sides[neighbours[k]] === opposite)
    }
    this.moves[node].node = node
    this.enqueue(this.moves[node], loss)
  }

  /**
   * Pulls in a node's neighbours on the opposite side, which together have this weight. `spare` has room for the
   * separator's nodes.
   */
  private pullNeighbours(level: Level, node: i32, weight: i32, opposite: u8, spare: Ints): void {
    const sides = level.sides
    const neighbours = level.neighbours
    for (let k = level.starts[node], owed = weight; owed > 0; k++) {
      if (sides[neighbours[k]] !== opposite) continue
      owed -= level.weights[neighbours[k]]
      this.pull(level, neighbours[k], opposite, spare)
    }
  }

  /** Brings a node into the separator, which makes its neighbours there cheaper to move. */
  private pull(level: Level, node: i32, opposite: u8, touched: Ints): void {
    const sides = level.sides
    const neighbours = level.neighbours
    const weights = level.weights
    const weight = weights[node]
    let loss = -weight
    let count = 0
    // Those neighbours are listed first, since a branch on each would be mispredicted.
    for (let k = level.starts[node], to = level.starts[node + 1]; k < to; k++) {
      const other = neighbours[k]
      const side = sides[other]
      loss += weights[other] & -i32(side === opposite)
      touched[count] = other
      count += i32(side === SEPARATOR)
    }
    const moves = this.moves
    for (let at = 0; at < count; at++) {
      const move = moves[touched[at]]
      move.unlink()
      this.enqueue(move, move.loss - weight)
    }
    sides[node] = SEPARATOR
    this.separator.members[this.separator.count++] = node
    moves[node].node = node
    this.enqueue(moves[node], loss)
  }

  private enqueue(move: Move, loss: i32): void {
    move.loss = loss
    this.queue.add(move, min(max((loss >> this.rounding) + KEYS / 4, 0), KEYS - 1))
  }
}
