/** Why a solve ended. The first three are success. */
export type Reason =
  | 'rtol'
  | 'atol'
  | 'rounding'
  | 'max-iter'
  | 'time-limit'
  | 'stagnation'
  | 'divergence'
  | 'breakdown'
  | 'indefinite'
  | 'zero-pivot'
  | 'non-finite'
  | 'inconsistent'
  | 'interrupted'

/** How an attempt ended. `too-slow` is for its rate of convergence, and `unsuited` for a matrix that does not coarsen. */
export type Ending = Reason | 'too-slow' | 'unsuited' | 'out-of-memory'
