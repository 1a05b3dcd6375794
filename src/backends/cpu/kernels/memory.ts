// Typed access to linear memory. Nothing checks a bound.

export const SCALAR_BYTES: usize = 16
export const PACK_BYTES: usize = SINGLE ? 8 : 16
export const VALUE_BYTES: usize = SINGLE ? sizeof<Value>() / 2 : sizeof<Value>()

export function indexAt(array: usize, position: usize): usize {
  return <usize>load<i32>(array + 4 * position)
}

export function valueAt(array: usize, position: usize): Value {
  return loadValue(array + VALUE_BYTES * position)
}

export function setValue(array: usize, position: usize, value: Value): void {
  storeValue(array + VALUE_BYTES * position, value)
}

// Both sweeps run up through memory, which is twice as fast as down, so U's rows are stored from the last to the first.
// Its `starts` then fall: a row begins at the number after its own, and ends at its own.

export function rowBegin(isLower: bool, starts: usize, row: usize): usize {
  return indexAt(starts, isLower ? row : row + 1)
}

export function rowEnd(isLower: bool, starts: usize, row: usize): usize {
  return indexAt(starts, isLower ? row + 1 : row)
}

/** The first position of `from`…`to` whose column is at least `column`. */
export function seek(columns: usize, from: usize, to: usize, column: usize): usize {
  let low = from
  let high = to
  while (low < high) {
    const middle = low + ((high - low) >> 1)
    if (indexAt(columns, middle) < column) low = middle + 1
    else high = middle
  }
  return low
}

/** `seek`, for where the answer is most often one of the ends. */
export function seekFar(columns: usize, from: usize, to: usize, column: usize): usize {
  if (from === to || indexAt(columns, from) >= column) return from
  return indexAt(columns, to - 1) < column ? to : seek(columns, from, to, column)
}

/** Leaves a part's share of the `index`th of `count` sums, for `gatherSums` to add in order. */
export function leaveShare(shares: usize, part: usize, count: usize, index: usize, share: v128): void {
  v128.store(shares + SCALAR_BYTES * (part * count + index), share)
}
