// The limits on what a threshold factorization keeps.

/** Fill gathers in the last rows, so each may take this many times its even share of what the rows before it saved. */
const SHARES_OF_SAVINGS = 4

export interface Thresholds {
  /** An entry is dropped if it is below this share of its row. */
  readonly dropTol: number
  /** The factor has at most this many times the matrix's entries. It may be infinite. */
  readonly fillFactor: number
  /** Beyond this many entries the factorization fails for want of memory. */
  readonly mostEntries: number
  /** Beyond this many multiplications it is given up. */
  readonly mostWork?: number
}

/** Shares out the entries that a factor may have. */
export class FillBudget {
  private saved = 0

  constructor(
    private readonly fillFactor: number,
    private rowsLeft: number,
  ) {}

  /** What the next row may keep, if it has this many entries of its own. */
  allowance(own: number): number {
    if (this.fillFactor === Number.POSITIVE_INFINITY) return this.fillFactor
    const share = Math.min(1, SHARES_OF_SAVINGS / this.rowsLeft)
    return Math.floor(this.fillFactor * own + share * this.saved)
  }

  spend(own: number, kept: number): void {
    this.saved += this.fillFactor * own - kept
    this.rowsLeft--
  }
}
