import type { Scope } from './scope.js'

/** Hands out ranges of `start`…`end`, lowest fit first, so that memory which can only grow is reused before it does. */
export class Arena {
  /** Ascending and disjoint. */
  private readonly taken: { start: number; end: number; holders: number }[] = []

  constructor(
    private readonly start: number,
    private readonly end: number,
  ) {}

  /** The start of a range that is held until `scope` is cleared, or undefined if none is left. */
  take(scope: Scope, size: number): number | undefined {
    let start = this.start
    let index = 0
    while (index < this.taken.length && this.taken[index].start - start < size) start = this.taken[index++].end
    if (start + size > this.end) return undefined

    this.taken.splice(index, 0, { start, end: start + size, holders: 0 })
    this.hold(scope, start)
    return start
  }

  /** A range is held until the last of its scopes is cleared. */
  hold(scope: Scope, start: number): void {
    const [range] = this.taken.filter((each) => each.start === start)
    range.holders++
    scope.defer(() => --range.holders === 0 && this.taken.splice(this.taken.indexOf(range), 1))
  }

  /** Gives back the end of a range that is held. */
  trim(start: number, size: number): void {
    for (const range of this.taken) if (range.start === start) range.end = Math.min(range.end, start + size)
  }

  get used(): number {
    return this.taken.reduce((sum, { start, end }) => sum + end - start, 0)
  }
}
