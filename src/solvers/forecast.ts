/** When to give a method up. Both count steps. */
export interface Patience {
  /** It is not judged before this many. */
  readonly grace: number
  /** It is given up once it would need more than this many more, at the rate of the later half of its steps. */
  readonly steps: number
}

/** Reviews are this share of the steps so far apart, since each makes a GPU wait for the host. */
const REVIEW_GAP = 1 / 8

/** Watches the residuals of one run. It looks only at set steps, so that how they were batched changes nothing. */
export class Forecast {
  /** The step after which it next wants to be asked. */
  nextReview: number
  /** The least residual up to each step. */
  private readonly least: number[]

  constructor(
    private readonly patience: Patience,
    initial: number,
    public target: number,
  ) {
    this.nextReview = patience.grace
    this.least = [initial]
  }

  record(residual: number): void {
    this.least.push(Math.min(residual, this.least[this.least.length - 1]))
  }

  tooSlow(): boolean {
    const { least, target } = this
    const steps = least.length - 1
    if (steps < this.nextReview) return false
    this.nextReview = steps + Math.ceil(REVIEW_GAP * steps)
    const middle = Math.floor(steps / 2)
    const gainPerStep = Math.log(least[middle] / least[steps]) / (steps - middle)
    return Math.log(least[steps] / target) > gainPerStep * this.patience.steps
  }
}
