import type { Pacer } from '../../../runtime/pacer.js'
import { evenBounds } from '../../../runtime/pool.js'
import type { Scope } from '../../../runtime/scope.js'
import type { Heap } from '../heap.js'
import type { Machine } from '../machine.js'

export const NONE = -1
/** Entries below which a second thread costs more than it saves. */
const GRAIN = 20_000
/** The entries that a thread passes over in one call. V8 can change to optimised code only between calls. */
const SLICE = 200_000

type MergingKernel = 'hashRows' | 'findLikeRows' | 'numberByDistance' | 'numberSparse' | 'weighHubs'
type ExpansionKernel = 'placeNodes' | 'placeUnknowns'
type MatchingKernel = 'openMatching' | 'matchHeavyEdges' | 'matchSiblings'
type GroupKernel = 'fill' | 'fillIdentity' | 'numberGroups' | 'regroup'
type ContractionKernel = 'listMembers' | 'mergeRows' | 'sumCounts' | 'packRows'
/** The exports of kernels/index.ts. */
type KernelName =
  MergingKernel | ExpansionKernel | MatchingKernel | GroupKernel | ContractionKernel | 'dissectPieces' | 'orderLeaves'

/** How much there is of a graph, or of a part of one. */
export interface Size {
  readonly nodes: number
  readonly entries: number
}

export function sizeOf({ nodes, entries }: Size): number {
  return nodes + entries
}

/** A graph with weighted nodes, whose arrays lie in the heap. */
export interface HeapGraph extends Size {
  readonly starts: number
  readonly neighbours: number
  readonly weights: number
}

/** A machine's heap and threads, as the orderings use them. */
export class OrderingContext {
  readonly heap: Heap
  readonly threads: number

  constructor(
    private readonly machine: Machine,
    readonly pacer: Pacer,
  ) {
    this.heap = machine.heap
    this.threads = machine.threads
  }

  integers(scope: Scope, count: number): number {
    return this.heap.allocate(scope, 4 * count)
  }

  filled(scope: Scope, count: number, value: number): number {
    const address = this.integers(scope, count)
    this.run('fill', 0, count, this.machine.partsFor(count, 4 * GRAIN), [value, address])
    return address
  }

  identity(scope: Scope, count: number): number {
    const address = this.integers(scope, count)
    this.run('fillIdentity', 0, count, this.machine.partsFor(count, 4 * GRAIN), [address])
    return address
  }

  /** Scratch for each part of a call. */
  rooms(scope: Scope, parts: number, bytes: number): number[] {
    return Array.from({ length: parts }, () => this.heap.allocate(scope, bytes))
  }

  /** The address of a record of the kernels, whose fields are counts and addresses. */
  record(scope: Scope, fields: readonly number[]): number {
    return this.heap.put(scope, Uint32Array.from(fields))
  }

  /** The kernels' `Graph`, or with three more fields their `Level`. */
  graphRecord(scope: Scope, { nodes, starts, neighbours, weights }: HeapGraph, ...more: number[]): number {
    return this.record(scope, [nodes, starts, neighbours, weights, ...more])
  }

  /** How many threads a pass over a graph is worth. */
  partsFor(size: Size): number {
    return this.machine.partsFor(sizeOf(size), GRAIN)
  }

  /** Runs a kernel on all nodes, in ascending slices that are each cut into this many parts. */
  async overNodes(name: KernelName, size: Size, args: readonly number[], parts = this.partsFor(size)): Promise<void> {
    const { nodes } = size
    const step = Math.ceil((nodes * SLICE * parts) / sizeOf(size))
    for (let begin = 0; begin < nodes; begin += step) {
      this.run(name, begin, Math.min(nodes, begin + step), parts, args)
      await this.pacer.checkpoint()
    }
  }

  /** Runs a kernel on equal parts of a range. */
  run(name: KernelName, begin: number, end: number, parts: number, args: readonly number[]): void {
    const { pool } = this.machine
    const bounds = evenBounds(end - begin, parts, begin)
    pool.run(pool.find(`orderings.${name}`), bounds, args)
  }

  /** Runs a kernel on this thread alone, and returns what that does. */
  runHere(name: KernelName, count: number, args: readonly number[]): number {
    const { pool } = this.machine
    return pool.runHere(pool.find(`orderings.${name}`), 0, count, args) as number
  }

  /** How many threads can be kept busy by tasks that take this much work each. */
  partsForTasks(works: readonly number[]): number {
    const total = works.reduce((sum, work) => sum + work, 0)
    const largest = works.reduce((most, work) => Math.max(most, work), 1)
    return Math.max(1, Math.min(this.machine.partsFor(total, GRAIN), works.length, Math.ceil((2 * total) / largest)))
  }
}
