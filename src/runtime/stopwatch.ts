type Phase = 'read' | 'init' | 'setup' | 'solve'
export type Seconds = Record<Phase | 'total', number>

/** Charges each moment to one phase of a report. */
export class Stopwatch {
  private seconds = { read: 0, init: 0, setup: 0, solve: 0, total: 0 }
  private phase: Phase | undefined
  private since = 0

  /** Ends the current phase and begins another or, with none, a pause. */
  enter(phase?: Phase): void {
    const now = performance.now()
    if (this.phase) {
      this.seconds[this.phase] += (now - this.since) / 1000
      this.seconds.total += (now - this.since) / 1000
    }
    this.phase = phase
    this.since = now
  }

  /** Pauses, and hands over the time counted since the last call. */
  collect(): Seconds {
    this.enter()
    const { seconds } = this
    this.seconds = { read: 0, init: 0, setup: 0, solve: 0, total: 0 }
    return seconds
  }
}
