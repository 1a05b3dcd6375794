// Finds the variables of a new element whose lists are the same, and merges them into a supervariable.
import { List, newList, newRecord } from '../../../../runtime/kernels/arrays'
import { Node, Quotient } from './quotient'

/** The table holds only one element's variables at a time, and a small one stays in the cache. */
const MOST_BITS = 14

@unmanaged
export class Twins {
  private graph: Quotient
  private heads: List<Node | null>
  private mask: i32
  private mark: i32

  static create(graph: Quotient): Twins {
    const slots = 1 << min(31 - clz(graph.count), MOST_BITS)
    const twins = newRecord<Twins>()
    twins.graph = graph
    twins.heads = newList<Node | null>(slots)
    twins.heads.fill(slots, null)
    twins.mask = slots - 1
    twins.mark = 0
    return twins
  }

  /** `sum` is of the addresses in its list. Those differ from run to run, but which nodes are twins does not. */
  add(node: Node, sum: u32): void {
    node.outside = sum >> 3
    node.nextInHash = this.heads[node.outside & this.mask]
    this.heads[node.outside & this.mask] = node
  }

  /** Merges the twins in a node's slot, and empties it. */
  mergeAround(added: Node): void {
    let node = this.heads[added.outside & this.mask]
    this.heads[added.outside & this.mask] = null
    while (node) {
      if (node.weight > 0) this.absorbTwinsOf(node)
      node = node.nextInHash
    }
  }

  private absorbTwinsOf(node: Node): void {
    let marked = false
    for (let other = node; other.nextInHash; ) {
      other = changetype<Node>(other.nextInHash)
      if (other.outside !== node.outside || other.length !== node.length) continue
      if (this.graph.isInner(other) !== this.graph.isInner(node)) continue
      if (!marked) this.markList(node)
      marked = true
      if (!this.isAllMarked(other)) continue
      node.weight += other.weight
      other.weight = other.length = 0
      node.lastMember.nextMember = other
      node.lastMember = other.lastMember
    }
  }

  private markList(node: Node): void {
    this.mark++
    for (let at = node.start, to = at + node.length; at < to; at++) this.graph.pool[at].mark = this.mark
  }

  private isAllMarked(node: Node): bool {
    for (let at = node.start, to = at + node.length; at < to; at++) {
      if (this.graph.pool[at].mark !== this.mark) return false
    }
    return true
  }
}
