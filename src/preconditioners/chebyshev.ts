// What a Chebyshev iteration needs: the ends of a spectrum, from Lanczos's tridiagonal matrix, and the roots between them.

/** A symmetric tridiagonal matrix. */
export interface Tridiagonal {
  readonly diagonal: number[]
  /** The square of the entry left of each diagonal one. The first is 0. */
  readonly squaresBeside: number[]
}

/**
 * Eigenvalue number `index`, counted from the least, by bisection of a positive interval. The result is too large by up to
 * the factor `accuracy`. A coarse one keeps a backend's rounding from showing in it, as a rule.
 */
export function eigenvalueOf(
  { diagonal, squaresBeside }: Tridiagonal,
  index: number,
  interval: readonly [number, number],
  accuracy: number,
): number {
  let [below, above] = interval
  while (above > accuracy * below && Number.isFinite(above)) {
    const shift = Math.sqrt(below * above)
    // Each eigenvalue below the shift gives one negative pivot.
    let pivot = 1
    const negative = diagonal.filter((entry, i) => {
      pivot = entry - shift - squaresBeside[i] / pivot
      return pivot < 0
    })
    if (negative.length > index) above = shift
    else below = shift
  }
  return above
}

/** The roots of Chebyshev's polynomial of this degree on an interval, the largest first. */
export function chebyshevRoots(low: number, high: number, degree: number): number[] {
  return Array.from(
    { length: degree },
    (_, k) => (high + low + (high - low) * Math.cos((Math.PI * (k + 0.5)) / degree)) / 2,
  )
}
