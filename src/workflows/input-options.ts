import * as z from 'zod'
import { SCALARS, TEXT_LAYOUTS } from '../formats/index.js'
import { choice, option } from '../options/declare.js'

/** Options that say how to read the files. */
export const INPUT = {
  format: choice(['auto', ...TEXT_LAYOUTS], 'The layout of a text file that has no banner; mtx has a size line first.'),
  rhsFormat: choice(['auto', ...TEXT_LAYOUTS], 'The same for b; indexed is an index and a value on each line.'),
  indexBase: option(
    z.literal(['auto', 0, 1]).default('auto'),
    'auto|0|1',
    'one of auto, 0, 1',
    'Where the indices of such a file start.',
  ),
  symmetry: choice(
    ['auto', 'general', 'symmetric', 'hermitian', 'skew'],
    'For a triangular or block triangular matrix: take it as it is (general), or mirror it.',
  ),
  scalar: choice(['auto', ...SCALARS], 'The type of the values in PETSc and rocALUTION files, which do not name it.'),
  variable: option(
    z
      .string()
      .regex(/^[^,]+(?:,[^,]+)?$/)
      .optional(),
    'NAME[,RHS]',
    'a name, or the names of a matrix and its right-hand side with a comma between',
    'What to read from a .mat, .npz or tar file, such as K, K,f or Problem.A.',
  ),
}
