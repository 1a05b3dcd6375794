/** ‖r‖₂, ‖Dr‖₂ and ‖Dr‖∞, with D = 1/(each row's largest magnitude). */
export const NORMS = ['plain', 'scaled', 'peak'] as const
export type Norm = (typeof NORMS)[number]

/** What the relative residuals must fall to. */
export type Targets = { readonly plain: number } & Readonly<Partial<Record<Norm, number>>>

/** The true residual of some x, relative to b. */
export interface Residual extends Readonly<Record<Norm, number>> {
  readonly backwardError: number
  /** ‖Dr‖∞/‖x‖∞ */
  readonly perUnitOfX: number
  /** ε·|A||x|, which rounding x alone can leave. It is absent where that is too small to matter. */
  readonly floor?: Readonly<Record<Norm, number>>
}
