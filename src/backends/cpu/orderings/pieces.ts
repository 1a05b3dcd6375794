// The pieces of a nested dissection, and the kernel calls that bisect them.
import { type Scope, withScope } from '../../../runtime/scope.js'
import { wholeLines } from '../heap.js'
import type { HeapGraph, OrderingContext } from './context.js'

/** The work of a thread in one call, unless a single piece is more. */
export const BUDGET = 4e6
/** A node is about as much work as this many entries. */
const NODE_WORK = 30
/** The kernels' `Step` has this many values. */
const STEPS = 4
/** Bounds on a step's scratch: so much, and more for each node of its piece or, to copy that, of the whole. */
const SCRATCH_BYTES = { fixed: 2048, node: 26, wholeNode: 4 }

/** The fields of the kernels' `Piece`, in their order. */
const FIELDS = ['nodes', 'entries', 'levels', 'bytes', 'first', 'whole', 'side', 'finest'] as const
export type Piece = Record<(typeof FIELDS)[number], number>

export function workOf({ nodes, entries }: Piece): number {
  return NODE_WORK * nodes + entries
}

/** All of a graph, whose finest level lies at this address. */
export function rootPiece({ nodes, entries }: HeapGraph, whole: number): Piece {
  return { nodes, entries, levels: 1, bytes: 0, first: 0, whole, side: 0, finest: 0 }
}

/** Gives each piece room for its levels. */
export function placePieces({ heap }: OrderingContext, scope: Scope, pieces: Piece[]): void {
  const total = pieces.reduce((sum, piece) => sum + wholeLines(piece.bytes), 0)
  let address = heap.allocate(scope, total)
  for (const piece of pieces) {
    piece.finest = address
    address += wholeLines(piece.bytes)
  }
}

/** Puts each piece's separator in its place in the order, and returns the halves. The largest piece comes first. */
export function bisectPieces(
  context: OrderingContext,
  graph: HeapGraph,
  order: number,
  pieces: Piece[],
): Promise<Piece[]> {
  const { heap, pacer } = context
  return withScope(async (scope) => {
    const parts = context.partsForTasks(pieces.map(workOf))
    const rooms = context.rooms(scope, parts, scratchBytes(context, pieces))
    const words = FIELDS.length * pieces.length
    const [records, halves] = [context.integers(scope, words), context.integers(scope, 2 * words)]
    writePieces(pieces, heap.integers(records, words))
    const counter = context.integers(scope, 1)
    const args = [
      context.graphRecord(scope, graph),
      order,
      records,
      pieces.length,
      counter,
      context.record(scope, rooms),
    ]

    // A small piece takes all its steps while it is in the cache, and a large one pauses after each.
    const stride = workOf(pieces[0]) > 2 * BUDGET ? 1 : STEPS
    for (let step = 0; step < STEPS; step += stride) {
      heap.clear(counter, 4)
      context.run('dissectPieces', 0, parts, parts, [...args, halves, step, step + stride])
      await pacer.checkpoint()
    }
    return readPieces(heap.integers(halves, 2 * words))
  })
}

function scratchBytes({ heap }: OrderingContext, pieces: Piece[]): number {
  const { fixed, node, wholeNode } = SCRATCH_BYTES
  const bytesFor = ({ nodes, whole }: Piece): number => Math.max(node * nodes, wholeNode * heap.integers(whole, 1)[0])
  return fixed + pieces.reduce((most, piece) => Math.max(most, bytesFor(piece)), 0)
}

function writePieces(pieces: Piece[], words: Int32Array): void {
  let at = 0
  for (const piece of pieces) for (const field of FIELDS) words[at++] = piece[field]
}

function readPieces(words: Int32Array): Piece[] {
  const pieces: Piece[] = []
  for (let at = 0; at < words.length; ) {
    const piece = {} as Piece
    for (const field of FIELDS) piece[field] = words[at++] >>> 0
    pieces.push(piece)
  }
  return pieces
}
