// Clears and copies bytes `begin`…`end` of an array. On shared memory, `memory.fill` and `memory.copy` may move a byte
// at a time.

export function clearBytes(_part: usize, begin: usize, end: usize, array: usize): void {
  let at = begin
  for (; at + 16 <= end; at += 16) v128.store(array + at, i32x4.splat(0))
  for (; at < end; at++) store<u8>(array + at, 0)
}

export function copyBytes(_part: usize, begin: usize, end: usize, from: usize, to: usize): void {
  let at = begin
  for (; at + 16 <= end; at += 16) v128.store(to + at, v128.load(from + at))
  for (; at < end; at++) store<u8>(to + at, load<u8>(from + at))
}
