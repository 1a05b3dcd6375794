// A vertex separator: no edge joins the left side to the right. The sides themselves lie in the level at hand.
import { Bytes, Ints, newList, newRecord } from '../../../../runtime/kernels/arrays'
import { LEFT, Level, RIGHT, SEPARATOR } from './graph'

const IMBALANCE_COST: f32 = 0.5

/**
 * A separator's weight, with a penalty for unequal sides. The added 0.5 lets the balance decide between empty
 * separators.
 */
export function costOf(total: i32, one: i32, other: i32): f32 {
  const imbalance = <f32>(one - other) / <f32>total
  return (<f32>(total - one - other) + 0.5) * (<f32>1 + IMBALANCE_COST * imbalance * imbalance)
}

@unmanaged
export class Separator {
  /** The weights of the sides, and of the whole graph. */
  left: i32
  right: i32
  total: i32
  /** Its nodes and, until `dropLeavers`, those that have left it. */
  members: Ints
  count: i32

  /** For this level and the coarser ones. */
  static create(finest: Level): Separator {
    let coarsest = finest
    while (coarsest.coarser) coarsest = changetype<Level>(coarsest.coarser)
    const separator = newRecord<Separator>()
    separator.members = newList<i32>(finest.nodes + 1)
    separator.total = 0
    for (let node = 0; node < coarsest.nodes; node++) separator.total += coarsest.weights[node]
    return separator
  }

  get weight(): i32 {
    return this.total - this.left - this.right
  }

  get cost(): f32 {
    return costOf(this.total, this.left, this.right)
  }

  /** Takes its weights, but not its members, from a level's sides. */
  weighSides(level: Level): void {
    this.left = this.right = 0
    for (let node = 0; node < level.nodes; node++) {
      if (level.sides[node] === LEFT) this.left += level.weights[node]
      if (level.sides[node] === RIGHT) this.right += level.weights[node]
    }
  }

  /** Takes a level's sides from the coarser one's. */
  project(level: Level): void {
    const coarseSides = changetype<Level>(level.coarser).sides
    const sides = level.sides
    const parents = level.parents
    const members = this.members
    let count = 0
    for (let node = 0, nodes = level.nodes; node < nodes; node++) {
      const side = coarseSides[parents[node]]
      sides[node] = side
      if (side === SEPARATOR) members[count++] = node
    }
    this.count = count
  }

  /** Becomes the front of a breadth-first search that has left half the graph behind. */
  grow(level: Level, root: i32): void {
    this.clear(level)
    for (let at = 0, spare = root; this.left < this.right; at++) {
      if (at === this.count) {
        while (level.sides[spare] !== RIGHT) spare = spare + 1 < level.nodes ? spare + 1 : 0
        this.take(level, spare)
      }
      this.advance(level, this.members[at])
    }
    this.dropLeavers(level)
  }

  /** The last node that a breadth-first search reaches. It overwrites this separator and the level's sides. */
  farthestFrom(level: Level, root: i32): i32 {
    this.clear(level)
    this.take(level, root)
    for (let at = 0; at < this.count; at++) this.advance(level, this.members[at])
    return this.members[this.count - 1]
  }

  dropLeavers(level: Level): void {
    const members = this.members
    const sides = level.sides
    let count = 0
    for (let at = 0, end = this.count; at < end; at++) {
      const node = members[at]
      members[count] = node
      count += i32(sides[node] === SEPARATOR)
    }
    this.count = count
  }

  private clear(level: Level): void {
    level.sides.fill(level.nodes, RIGHT)
    this.left = this.count = 0
    this.right = this.total
  }

  private advance(level: Level, node: i32): void {
    const sides = level.sides
    const neighbours = level.neighbours
    sides[node] = LEFT
    this.left += level.weights[node]
    for (let k = level.starts[node], to = level.starts[node + 1]; k < to; k++) {
      if (sides[neighbours[k]] === RIGHT) this.take(level, neighbours[k])
    }
  }

  private take(level: Level, node: i32): void {
    level.sides[node] = SEPARATOR
    this.members[this.count++] = node
    this.right -= level.weights[node]
  }
}

/** The best of several separators of one level. */
@unmanaged
export class Best {
  cost: f32
  private level: Level
  private left: i32
  private right: i32
  private sides: Bytes

  static create(level: Level): Best {
    const best = newRecord<Best>()
    best.cost = f32.POSITIVE_INFINITY
    best.level = level
    best.sides = newList<u8>(level.nodes)
    return best
  }

  consider(separator: Separator): void {
    if (separator.cost >= this.cost) return
    this.cost = separator.cost
    this.left = separator.left
    this.right = separator.right
    this.sides.copy(this.level.nodes, this.level.sides)
  }

  /** It leaves out the list of members, which `project` makes anew. */
  restore(separator: Separator): void {
    separator.left = this.left
    separator.right = this.right
    this.level.sides.copy(this.level.nodes, this.sides)
  }
}
