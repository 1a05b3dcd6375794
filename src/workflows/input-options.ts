import { choice } from './option.js'

/** Options that say how to read the files. */
export const INPUT = {
  symmetry: choice(
    ['auto', 'general', 'symmetric', 'hermitian', 'skew'],
    'For a triangular matrix: take it as it is (general), or mirror it.',
  ),
}
