// The graph that minimum degree works on. A node is a variable until it is eliminated, and then an element that stands
// for the clique of its neighbours. An element lists its variables; a variable lists its elements and then the variables
// that it touches outside those.
import { Ints, List, NONE, newList, newRecord, newRecords, Records, scramble } from '../../../../runtime/kernels/arrays'
import { Link } from './buckets'
import { Graph } from './graph'

@unmanaged
export class Node extends Link {
  /** The unknowns that a variable stands for; 0 for any other node. */
  weight: i32
  /** The last turn in which a variable was in the pivot's element, or an element's `outside` was found. */
  seenIn: i32
  /** An element's unknowns that are not in the pivot's; for a variable of the pivot's, the hash of its list. */
  outside: i32
  /** Of a variable, a bound on the unknowns that it touches; of an element, the unknowns in it. */
  degree: i32
  start: i32
  length: i32
  elements: i32
  /** Its number in the whole graph. */
  label: i32
  /** The variables that were merged into this one. */
  nextMember: Node | null
  lastMember: Node
  nextInHash: Node | null
  mark: i32
}

/** The inner nodes come first. The rest are their halo: neighbours that count in degrees, and are eliminated later. */
@unmanaged
export class Quotient {
  nodes: Records<Node>
  inner: i32
  count: i32
  /** The labels of the inner nodes. */
  labels: Ints
  /** Every list. New ones go at `used`. */
  pool: List<Node>
  used: i32
  capacity: i32
  private graph: Graph
  private rowsLoaded: i32
  /** Finds a node by its label. It has no slots if all the graph is inner, and otherwise a power of two. */
  private table: Ints
  private slots: i32

  /** The graph of the nodes with these labels, whose rows have this many entries. `loadRow` has still to load each row. */
  static create(graph: Graph, labels: Ints, inner: i32, entries: i32): Quotient {
    const whole = inner === graph.nodes
    const most = min(graph.nodes, inner + entries)
    const quotient = newRecord<Quotient>()
    quotient.graph = graph
    quotient.labels = labels
    quotient.inner = inner
    quotient.count = quotient.used = quotient.rowsLoaded = 0
    quotient.nodes = newRecords<Node>(most)
    quotient.capacity = (whole ? entries : 2 * entries) + entries / 4 + 2 * most
    quotient.pool = newList<Node>(quotient.capacity)
    quotient.slots = whole ? 0 : 2 << (31 - clz(most + most / 4))
    quotient.table = newList<i32>(quotient.slots)
    quotient.table.fill(quotient.slots, NONE)
    if (!whole) for (let at = 0; at < inner; at++) quotient.findOrAdd(labels[at])
    return quotient
  }

  get loaded(): bool {
    return this.rowsLoaded === this.inner
  }

  /** Gives the next inner node its list and its degree, and returns about how many entries that took. */
  loadRow(): i32 {
    const graph = this.graph
    const whole = this.slots === 0
    const node = whole ? this.add(this.rowsLoaded) : this.nodes[this.rowsLoaded]
    const first = graph.starts[node.label]
    const length = graph.degree(node.label)
    const list = this.pool.from(this.used)
    let degree = 0
    for (let k = 0; k < length; k++) {
      const label = graph.neighbours[first + k]
      const other = whole ? this.nodes[label] : this.findOrAdd(label)
      list[k] = other
      degree += graph.weights[label]
      if (!this.isInner(other)) other.length++
    }
    node.start = this.used
    node.length = length
    node.degree = degree
    this.used += length
    this.rowsLoaded++
    if (this.loaded && !whole) this.listHalo()
    return length + 1
  }

  isInner(node: Node): bool {
    return changetype<usize>(node) < changetype<usize>(this.nodes[this.inner])
  }

  /** The lists in use never outgrow the first ones, so this always leaves room for another. */
  compact(): void {
    // Each list's first entry gives way to its owner's address, made odd to stand out.
    const pool = changetype<List<usize>>(this.pool)
    for (let at = 0; at < this.count; at++) {
      const node = this.nodes[at]
      if (node.length === 0) continue
      const first = pool[node.start]
      pool[node.start] = changetype<usize>(node) + 1
      node.start = <i32>first
    }
    let used = 0
    for (let at = 0, end = this.used; at < end; at++) {
      if ((pool[at] & 1) === 0) continue
      const node = changetype<Node>(pool[at] - 1)
      pool[at] = <usize>node.start
      node.start = used
      for (let k = 0; k < node.length; k++) pool[used++] = pool[at + k]
      at += node.length - 1
    }
    this.used = used
  }

  private add(label: i32): Node {
    const node = this.nodes[this.count++]
    node.label = label
    node.weight = this.graph.weights[label]
    node.seenIn = node.length = node.elements = node.degree = node.mark = 0
    node.nextMember = null
    node.lastMember = node
    return node
  }

  private findOrAdd(label: i32): Node {
    const table = this.table
    const mask = this.slots - 1
    let slot = scramble(label) & mask
    for (; table[slot] !== NONE; slot = (slot + 1) & mask) {
      if (this.nodes[table[slot]].label === label) return this.nodes[table[slot]]
    }
    table[slot] = this.count
    return this.add(label)
  }

  /** Gives each node of the halo its inner neighbours, which have been counted. */
  private listHalo(): void {
    const pool = this.pool
    for (let at = this.inner; at < this.count; at++) {
      this.used += this.nodes[at].length
      this.nodes[at].start = this.used
    }
    for (let at = 0; at < this.inner; at++) {
      const node = this.nodes[at]
      for (let k = node.start, to = k + node.length; k < to; k++) {
        const other = pool[k]
        if (this.isInner(other)) continue
        other.start--
        pool[other.start] = node
      }
    }
  }
}
