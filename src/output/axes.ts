// The axes of charts, in the terminal and on a page.

export interface Axis {
  /** Where a value falls, from 0 at the axis's start to 1 at its end. */
  at(value: number): number
  readonly ticks: readonly number[]
}

/** From 0 to `end`, with at most about `most` round whole numbers as ticks. */
export function linearAxis(end: number, most: number): Axis {
  const length = Math.max(1, end)
  const decade = 10 ** Math.max(0, Math.floor(Math.log10(length / most)))
  const step = decade * ([1, 2, 5].find((factor) => factor * decade * most >= length) ?? 10)
  return {
    at: (value) => value / length,
    ticks: Array.from({ length: Math.floor(length / step) + 1 }, (_, k) => k * step),
  }
}

/** Whole decades around the values, with ticks from the top down in at most `most` equal steps. Zero falls at its start. */
export function logAxis(values: readonly number[], most: number): Axis {
  const exponents = values.filter((value) => value > 0 && Number.isFinite(value)).map(Math.log10)
  if (exponents.length === 0) exponents.push(0)
  // A first residual of 1 and a little rounding should not cost a decade.
  const top = Math.ceil(exponents.reduce((a, b) => Math.max(a, b)) - 0.01)
  const decades = Math.max(1, top - Math.floor(exponents.reduce((a, b) => Math.min(a, b))))
  const step = Math.ceil(decades / most)
  const steps = Math.floor(decades / step)
  return {
    at: (value) => Math.max(0, Math.min(1, 1 - (top - Math.log10(value)) / decades)),
    ticks: Array.from({ length: steps + 1 }, (_, k) => Number(`1e${top - k * step}`)),
  }
}

/** Such as `1e-8`. */
export function powerOfTen(value: number): string {
  return value === 1 ? '1' : value.toExponential(0).replace('+', '')
}
