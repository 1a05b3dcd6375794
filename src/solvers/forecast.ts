/** Decides whether a slow run goes on. */
export interface Review {
  /** It is not asked before this many steps. */
  readonly grace: number
  /** Takes the steps that the run still needs at its recent rate, which may be infinitely many. */
  tooSlow(forecast: number): Promise<boolean>
}

/**
 * The gap between reviews is this `share` of the steps so far, and at least `steps`, since each makes a GPU wait for
 * the host.
 */
const REVIEW_GAP = { share: 1 / 8, steps: 3 }

/**
 * Predicts the steps that a run still needs. It does so only at fixed steps, so that how they were batched changes
 * nothing.
 */
export class Forecast {
  /** The step after which it next wants to be asked. */
  nextReview: number
  /** The least residual up to each step. */
  private readonly least: number[]
  /** For CG: what each step took off the square of the error's energy norm. */
  private readonly decreases: number[] = []

  constructor(
    private readonly review: Review,
    private residual: number,
    public target: number,
  ) {
    this.nextReview = review.grace
    this.least = [residual]
  }

  record(residual: number, decrease?: number): void {
    this.residual = residual
    this.least.push(Math.min(residual, this.least[this.least.length - 1]))
    if (decrease !== undefined) this.decreases.push(decrease)
  }

  async tooSlow(): Promise<boolean> {
    const steps = this.least.length - 1
    if (steps < this.nextReview) return false
    this.nextReview = steps + Math.max(REVIEW_GAP.steps, Math.ceil(REVIEW_GAP.share * steps))
    const forecast = this.decreases.length > 0 ? this.byEnergy(steps) : this.byResidual(steps)
    return this.review.tooSlow(forecast >= 0 ? forecast : Number.POSITIVE_INFINITY)
  }

  /** At the rate of the later half of the steps. */
  private byResidual(steps: number): number {
    const { least, target } = this
    const middle = Math.floor(steps / 2)
    return ((steps - middle) * Math.log(least[steps] / target)) / Math.log(least[middle] / least[steps])
  }

  /**
   * CG's residual may rise for long while its error falls. The error's square shrinks as its decreases do, so the rate is that
   * from the third quarter of the steps to the last.
   */
  private byEnergy(steps: number): number {
    const span = Math.ceil(steps / 4)
    const [earlier, later] = [steps - span, steps].map((end) =>
      this.decreases.slice(end - span, end).reduce((sum, each) => sum + each),
    )
    return (2 * span * Math.log(this.residual / this.target)) / Math.log(earlier / later)
  }
}
