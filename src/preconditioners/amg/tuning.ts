// How strongly each level is smoothed, and its prolongator.

export interface Tuning {
  /** The smoother is a polynomial of this degree that damps the eigenvalues of D⁻¹A `from` a share of the largest upwards. */
  readonly degree: number
  readonly from: number
  /** The damping of the Jacobi step that smooths the prolongator, times the spectral radius. */
  readonly damping: number
}

const USUAL: Tuning = { degree: 2, from: 0.15, damping: 1.44 }
/**
 * Where eigenvalues may be complex, a narrower interval keeps the smoother from amplifying those far from the real
 * axis.
 */
const INDEFINITE: Tuning = { ...USUAL, from: 0.25 }
/** The coarse levels of a solid whose rotations are not known are poor and small, so more smoothing there pays. */
const WITHOUT_ROTATIONS = {
  finest: { degree: 2, from: 0.1, damping: 1.7 },
  coarse: { degree: 4, from: 0.05, damping: 1.7 },
}

export function tuningOf(level: { definite: boolean; finest: boolean; lacksRotations: boolean }): Tuning {
  if (!level.definite) return INDEFINITE
  return level.lacksRotations ? WITHOUT_ROTATIONS[level.finest ? 'finest' : 'coarse'] : USUAL
}
