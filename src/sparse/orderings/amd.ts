// Approximate minimum degree, which keeps a complete factor sparse. Amestoy, Davis and Duff, An approximate minimum
// degree ordering algorithm, SIAM J. Matrix Anal. Appl. 17 (1996).
//
// A node is a variable until it is eliminated, and then an element that stands for the clique of its neighbours. An
// element lists its variables; a variable lists its elements and then the variables that it touches outside those.
import type { Pacer } from '../../runtime/pacer.js'
import type { Graph } from './graph.js'

/** A node with more neighbours than this many times √n goes last unseen: updating it would take most of the time. */
const DENSE = 10
const NONE = -1
/** The `degree` of an element that a later one covers. */
const ABSORBED = -1

export async function amd(graph: Graph, pacer: Pacer): Promise<Int32Array> {
  const quotient = new QuotientGraph(graph)
  await pacer.inSlices(graph.rows, (begin, end) => {
    for (let turn = begin; turn < end && quotient.remaining > 0; turn++) quotient.eliminate(turn + 1)
  })
  return quotient.order
}

/** The variables in a doubly linked list for each degree. */
class DegreeLists {
  private readonly heads: Int32Array
  private readonly next: Int32Array
  private readonly previous: Int32Array
  private least = 0

  constructor(count: number) {
    this.heads = new Int32Array(count + 1).fill(NONE)
    this.next = new Int32Array(count)
    this.previous = new Int32Array(count)
  }

  add(node: number, degree: number): void {
    const head = this.heads[degree]
    this.next[node] = head
    this.previous[node] = NONE
    if (head !== NONE) this.previous[head] = node
    this.heads[degree] = node
    if (degree < this.least) this.least = degree
  }

  remove(node: number, degree: number): void {
    const before = this.previous[node]
    const after = this.next[node]
    if (after !== NONE) this.previous[after] = before
    if (before !== NONE) this.next[before] = after
    else this.heads[degree] = after
  }

  takeLeast(): number {
    while (this.heads[this.least] === NONE) this.least++
    const node = this.heads[this.least]
    this.remove(node, this.least)
    return node
  }
}

class QuotientGraph {
  readonly order: Int32Array
  /** The unknowns that are still to be ordered. */
  remaining: number
  private ordered = 0
  /** Every list. New ones go at `used`. */
  private pool: Int32Array
  private used = 0
  private readonly start: Int32Array
  private readonly length: Int32Array
  private readonly elementCount: Int32Array
  /** The unknowns that a variable stands for, which `nextMember` chains from it; 0 for any other node. */
  private readonly weight: Int32Array
  private readonly nextMember: Int32Array
  private readonly lastMember: Int32Array
  /** Of a variable, a bound on the unknowns that it touches; of an element, the unknowns in it. */
  private readonly degree: Int32Array
  /** The last turn in which a variable was in the pivot's element, or an element's `outside` was found. */
  private readonly seenIn: Int32Array
  /** An element's unknowns that are not in the pivot's; for a variable of the pivot's, the hash of its list. */
  private readonly outside: Int32Array
  private readonly hashHeads: Int32Array
  private readonly nextInHash: Int32Array
  private readonly marks: Int32Array
  private mark = 0
  private readonly lists: DegreeLists

  constructor({ rows, rowPtr, colIdx }: Graph) {
    const array = (value = 0): Int32Array => new Int32Array(rows).fill(value)
    ;[this.order, this.start, this.length, this.elementCount, this.degree] = [0, 0, 0, 0, 0].map(array)
    ;[this.seenIn, this.outside, this.nextInHash, this.marks, this.lastMember] = [0, 0, 0, 0, 0].map(array)
    ;[this.weight, this.nextMember, this.hashHeads] = [1, NONE, NONE].map(array)
    this.pool = new Int32Array(Math.ceil(1.25 * rowPtr[rows]) + 2 * rows)
    this.lists = new DegreeLists(rows)
    this.remaining = rows

    const { pool, weight } = this
    const dense = DENSE * Math.sqrt(rows)
    for (let node = 0; node < rows; node++) {
      if (rowPtr[node + 1] - rowPtr[node] <= dense) continue
      weight[node] = 0
      this.order[--this.remaining] = node
    }
    for (let node = 0; node < rows; node++) {
      if (weight[node] === 0) continue
      this.start[node] = this.used
      for (let k = rowPtr[node]; k < rowPtr[node + 1]; k++) {
        if (colIdx[k] !== node && weight[colIdx[k]] > 0) pool[this.used++] = colIdx[k]
      }
      this.lastMember[node] = node
      this.length[node] = this.degree[node] = this.used - this.start[node]
      this.lists.add(node, this.degree[node])
    }
  }

  eliminate(turn: number): void {
    if (this.used + this.remaining > this.pool.length) this.compact()
    const { pool, weight, degree } = this
    const pivot = this.lists.takeLeast()
    this.retire(pivot)
    const first = this.used
    this.formElement(pivot, turn)
    const end = this.used
    for (let at = first; at < end; at++) this.measureElementsOf(pool[at], turn)
    for (let at = first; at < end; at++) this.prune(pool[at], pivot, turn)
    for (let at = first; at < end; at++) if (weight[pool[at]] > 0) this.mergeTwins(this.outside[pool[at]])

    let size = 0
    this.used = first
    for (let at = first; at < end; at++) {
      size += weight[pool[at]]
      if (weight[pool[at]] > 0) pool[this.used++] = pool[at]
    }
    for (let at = first; at < this.used; at++) {
      const node = pool[at]
      degree[node] = Math.min(degree[node] + size, this.remaining) - weight[node]
      this.lists.add(node, degree[node])
    }
    this.start[pivot] = first
    this.length[pivot] = this.used - first
    degree[pivot] = size
  }

  /** Puts a variable's unknowns next in the order. */
  private retire(node: number): void {
    for (let member = node; member !== NONE; member = this.nextMember[member]) this.order[this.ordered++] = member
    this.remaining -= this.weight[node]
    this.weight[node] = 0
  }

  /** Lists all that the pivot touches at the end of the pool, and absorbs its elements. */
  private formElement(pivot: number, turn: number): void {
    const { pool, start, length } = this
    const variables = start[pivot] + this.elementCount[pivot]
    for (let at = start[pivot]; at < variables; at++) {
      const element = pool[at]
      this.enlist(start[element], start[element] + length[element], turn)
      this.absorb(element)
    }
    this.enlist(variables, start[pivot] + length[pivot], turn)
  }

  private enlist(from: number, to: number, turn: number): void {
    const { pool, weight, seenIn } = this
    for (let at = from; at < to; at++) {
      const node = pool[at]
      if (weight[node] === 0 || seenIn[node] === turn) continue
      seenIn[node] = turn
      pool[this.used++] = node
      this.lists.remove(node, this.degree[node])
    }
  }

  private absorb(element: number): void {
    this.degree[element] = ABSORBED
    this.length[element] = 0
  }

  private measureElementsOf(node: number, turn: number): void {
    const { pool, seenIn, outside, degree } = this
    for (let at = this.start[node], to = at + this.elementCount[node]; at < to; at++) {
      const element = pool[at]
      outside[element] = (seenIn[element] === turn ? outside[element] : degree[element]) - this.weight[node]
      seenIn[element] = turn
    }
  }

  /** Drops from a variable's list what the pivot's element covers, adds that, and bounds its degree outside it. */
  private prune(node: number, pivot: number, turn: number): void {
    const { pool, weight, outside, seenIn } = this
    const first = this.start[node]
    const variables = first + this.elementCount[node]
    let next = first
    let reach = 0
    let hash = 0
    for (let at = first; at < variables; at++) {
      const element = pool[at]
      if (outside[element] <= 0) {
        this.absorb(element)
        continue
      }
      reach += outside[element]
      hash = (hash + element) | 0
      pool[next++] = element
    }
    const elementsEnd = next
    for (let at = variables, to = first + this.length[node]; at < to; at++) {
      const other = pool[at]
      if (weight[other] === 0 || seenIn[other] === turn) continue
      reach += weight[other]
      hash = (hash + other) | 0
      pool[next++] = other
    }
    if (reach === 0) {
      // It touches only the pivot's element, so eliminating it now adds no fill.
      this.retire(node)
      this.length[node] = 0
      return
    }
    // The pivot, or an element that it absorbed, has just left the list, so there is room.
    pool[next++] = pool[elementsEnd]
    pool[elementsEnd] = pivot
    this.elementCount[node] = elementsEnd + 1 - first
    this.length[node] = next - first
    this.degree[node] = Math.min(this.degree[node], reach)
    outside[node] = (hash >>> 0) % weight.length
    this.nextInHash[node] = this.hashHeads[outside[node]]
    this.hashHeads[outside[node]] = node
  }

  /** Makes one variable of those with this hash whose lists are the same. */
  private mergeTwins(hash: number): void {
    const { pool, start, length, weight, marks, nextInHash } = this
    for (let node = this.hashHeads[hash]; node !== NONE && nextInHash[node] !== NONE; node = nextInHash[node]) {
      if (weight[node] === 0) continue
      const mark = ++this.mark
      for (let at = start[node], to = at + length[node]; at < to; at++) marks[pool[at]] = mark
      for (let other = nextInHash[node]; other !== NONE; other = nextInHash[other]) {
        let same = length[other] === length[node]
        for (let at = start[other], to = at + length[other]; same && at < to; at++) same = marks[pool[at]] === mark
        if (!same) continue
        weight[node] += weight[other]
        weight[other] = length[other] = 0
        this.nextMember[this.lastMember[node]] = other
        this.lastMember[node] = this.lastMember[other]
      }
    }
    this.hashHeads[hash] = NONE
  }

  /** The lists in use never outgrow the first ones, so this always leaves room for another. */
  private compact(): void {
    const { pool: old, start, length } = this
    this.pool = new Int32Array(old.length)
    this.used = 0
    for (let node = 0; node < start.length; node++) {
      const from = start[node]
      start[node] = this.used
      for (let at = from; at < from + length[node]; at++) this.pool[this.used++] = old[at]
    }
  }
}
