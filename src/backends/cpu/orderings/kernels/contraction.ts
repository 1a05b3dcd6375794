// Makes one node of each group. Its row is first merged into room enough for all its members' rows, and then packed. An
// edge's strength is the number of the finest graph's edges that it stands for. The group after the last is left out.
import { Ints, NONE } from '../../../../runtime/kernels/arrays'
import { Graph } from './graph'

/** ../contraction.ts writes these fields in this order. */
@unmanaged
class Contraction {
  fine: Graph
  fineStrengths: Ints | null
  groups: Ints
  firstMembers: Ints
  nextMembers: Ints
  /** The coarse graph, with room to spare after each row. */
  loose: Graph
  looseStrengths: Ints | null
  lengths: Ints
}

/** Chains each group's members, and weighs and places its row. */
export function listMembers(_part: i32, begin: i32, end: i32, job: Contraction): void {
  const fine = job.fine
  const loose = job.loose
  for (let group = 0; group <= loose.nodes; group++) {
    job.firstMembers[group] = NONE
    loose.weights[group] = 0
    // A row's first place takes the edges that are dropped.
    loose.starts[group] = 1
  }
  for (let node = end - 1; node >= begin; node--) {
    const group = job.groups[node]
    job.nextMembers[node] = job.firstMembers[group]
    job.firstMembers[group] = node
    loose.weights[group] += fine.weights[node]
    loose.starts[group] += fine.degree(node)
  }
  sumCounts(0, 0, loose.nodes, loose.starts)
}

/** Replaces each count, and what follows the last, with the sum of those before it. */
export function sumCounts(_part: i32, begin: i32, end: i32, counts: Ints): void {
  for (let at = begin, sum = 0; at <= end; at++) {
    const count = counts[at]
    counts[at] = sum
    sum += count
  }
}

/** A part's share of `allPlaces` says where it last wrote each group, and starts as NONE. Its rows must ascend. */
export function mergeRows(part: i32, begin: i32, end: i32, job: Contraction, allPlaces: Ints): void {
  const places = allPlaces.from(part * (job.loose.nodes + 1))
  const groups = job.groups
  const neighbours = job.fine.neighbours
  const fineStrengths = job.fineStrengths
  const merged = job.loose.neighbours
  const strengths = job.looseStrengths
  for (let group = begin; group < end; group++) {
    const first = job.loose.starts[group]
    let next = first + 1
    places[group] = places[job.loose.nodes] = first
    for (let node = job.firstMembers[group]; node !== NONE; node = job.nextMembers[node]) {
      for (let k = job.fine.starts[node], to = job.fine.starts[node + 1]; k < to; k++) {
        // A branch on whether a neighbour is new would be mispredicted.
        const other = groups[neighbours[k]]
        const last = places[other]
        const place = select(next, last, last < first)
        places[other] = place
        merged[place] = other
        if (strengths) {
          strengths[next] = 0
          strengths[place] += fineStrengths ? fineStrengths[k] : 1
        }
        next += i32(last < first)
      }
    }
    job.lengths[group] = next - first - 1
  }
}

export function packRows(_part: i32, begin: i32, end: i32, job: Contraction, coarse: Graph, strengths: Ints): void {
  const merged = job.loose.neighbours
  const looseStrengths = job.looseStrengths
  const neighbours = coarse.neighbours
  for (let group = begin; group < end; group++) {
    const shift = job.loose.starts[group] + 1 - coarse.starts[group]
    for (let k = coarse.starts[group], to = coarse.starts[group + 1]; k < to; k++) {
      neighbours[k] = merged[k + shift]
      if (looseStrengths) strengths[k] = looseStrengths[k + shift]
    }
  }
}
