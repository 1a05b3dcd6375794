/** Undefined if `look` throws, as it does for a file that cannot be reached. */
export function orNothing<Result>(look: () => Result): Result | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}
