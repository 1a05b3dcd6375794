import { setImmediate } from 'node:timers/promises'
import { KrylovError } from './errors.js'

const YIELD_EVERY_MS = 50
const SLICE_MS = 10
const LARGEST_SLICE = 1 << 16

export type Halt = 'interrupted' | 'time-limit'

/**
 * Lets long work share the event loop, where signals and progress bars live: `await` alone delivers neither.
 * Where the pauses fall depends on the clock, so no result may depend on them.
 */
export class Pacer {
  /** Called during long set-up, with what it is doing and the share of that which is done. */
  onWork?: (phase: string, share: number) => void
  private lastYield = performance.now()

  /** `deadline` is a time of `performance.now()`. */
  constructor(
    private readonly signal?: AbortSignal,
    private readonly deadline = Number.POSITIVE_INFINITY,
  ) {}

  /** Why the work should end now, if it should. */
  get halt(): Halt | undefined {
    if (this.signal?.aborted) return 'interrupted'
    return performance.now() >= this.deadline ? 'time-limit' : undefined
  }

  /** For work that a rank does apart from the others, and may end at a moment of its own. */
  get own(): Pacer {
    return this
  }

  /** Yields if it is time to. */
  async breathe(): Promise<void> {
    if (performance.now() - this.lastYield < YIELD_EVERY_MS) return
    await setImmediate()
    this.lastYield = performance.now()
  }

  /** Yields if it is time to, and throws `interrupted` if the work should end. */
  async checkpoint(): Promise<void> {
    await this.breathe()
    if (this.halt) throw new KrylovError('interrupted', 'Interrupted.')
  }

  /** Calls `work` on consecutive slices of 0…count, with a checkpoint after each. Returning `false` ends it early. */
  async inSlices(count: number, work: (begin: number, end: number) => unknown): Promise<void> {
    for (let begin = 0, size = 64; begin < count; ) {
      const end = Math.min(count, begin + size)
      const started = performance.now()
      if (work(begin, end) === false) return
      size = performance.now() - started < SLICE_MS ? Math.min(2 * size, LARGEST_SLICE) : Math.ceil(size / 2)
      begin = end
      await this.checkpoint()
    }
  }
}
