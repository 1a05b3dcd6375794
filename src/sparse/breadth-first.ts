/**
 * One step of a breadth-first search: marks the node's neighbours that have not been `seen`, and appends them to the
 * queue, which holds `queued` nodes. Returns how many it holds then.
 */
export function enqueueNeighbours(
  rowPtr: Int32Array,
  colIdx: Int32Array,
  node: number,
  seen: Uint8Array,
  queue: Int32Array,
  queued: number,
): number {
  let end = queued
  for (let k = rowPtr[node], to = rowPtr[node + 1]; k < to; k++) {
    const neighbour = colIdx[k]
    if (seen[neighbour] === 1) continue
    seen[neighbour] = 1
    queue[end++] = neighbour
  }
  return end
}
