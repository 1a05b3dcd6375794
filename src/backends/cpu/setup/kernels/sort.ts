// Sorts the columns of one row.
import { int, setInt } from './arrays'

/** Up to this many keys, comparing all with all is quicker than a sort with unpredictable branches. */
const FEW_KEYS = 160

/** Writes `count` distinct keys to `sorted` in ascending order. Both arrays need room for a few more. */
export function sortKeys(keys: usize, count: i32, sorted: usize): void {
  if (count <= FEW_KEYS) rankKeys(keys, count, sorted)
  else shellSort(keys, count, sorted)
}

/** Puts each key after as many as are smaller. There is room for four more keys. */
function rankKeys(keys: usize, count: i32, sorted: usize): void {
  const end = keys + 4 * <usize>count
  v128.store(end, i32x4.splat(i32.MAX_VALUE))
  for (let at = keys; at < end; at += 16) {
    const four = v128.load(at)
    let ranks = i32x4.splat(0)
    for (let other = keys; other < end; other += 4) ranks = i32x4.sub(ranks, i32x4.gt_s(four, v128.load32_splat(other)))
    setInt(sorted, i32x4.extract_lane(ranks, 0), int(at, 0))
    setInt(sorted, i32x4.extract_lane(ranks, 1), int(at, 1))
    setInt(sorted, i32x4.extract_lane(ranks, 2), int(at, 2))
    setInt(sorted, i32x4.extract_lane(ranks, 3), int(at, 3))
  }
}

function shellSort(keys: usize, count: i32, sorted: usize): void {
  for (let at = 0; at < count; at++) setInt(sorted, at, int(keys, at))
  let gap = 1
  while (gap < count / 9) gap = 3 * gap + 1
  for (; gap > 0; gap /= 3) {
    for (let from = gap; from < count; from++) {
      const key = int(sorted, from)
      let to = from
      for (; to >= gap && int(sorted, to - gap) > key; to -= gap) setInt(sorted, to, int(sorted, to - gap))
      setInt(sorted, to, key)
    }
  }
}
