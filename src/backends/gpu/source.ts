import { readFileSync } from 'node:fs'
import { builtFile } from '../../runtime/built.js'
import { MAX_BLOCK_SIZE } from '../../sparse/blocks.js'
import { DIAGONAL } from '../../sparse/inspection.js'
import { MAX_COLUMNS, VALUE_TYPES, type ValueType } from '../handles.js'
import { REDUCTIONS } from '../views.js'

/** Threads in every work-group. */
export const GROUP_SIZE = 256
/** Rows that share a width in sliced ELL: a warp. */
export const SLICE = 32
/** Columns that a work-group of `dot_columns` takes. */
export const PANEL = 8
/** The longest row of a triangle that `sweep_short_rows` takes in one batch. */
export const SHORT_ROW = 4
/** In a sweep, the threads of a slice this wide share out the terms of its rows. */
export const SHARED_WIDTH = 64
/** A spinning sweep's ticket counter is at least this once a thread has lost patience. */
export const GIVEN_UP = 1 << 30
/** Entries that a thread of `fill_slices` takes. */
export const FILL_BATCH = 8
/** Values of a view that a thread has in flight together. */
export const VIEW_BATCH = 4
/** Instructions that fit in one launch of `run_program`. */
export const PROGRAM_LENGTH = 16
/** Counts that a thread of `scan_tiles` takes. */
export const SCAN_BATCH = 8

export const PART = { ALL: 0, LOWER: 1, UPPER: 2 } as const

/** `ADD` to `SQRT` are the backends' `OPERATORS`. */
export const OP = {
  SUM: 0,
  LARGEST: 1,
  ADD: 2,
  SUBTRACT: 3,
  MULTIPLY: 4,
  DIVIDE: 5,
  COPY: 6,
  CONJUGATE: 7,
  SQRT: 8,
  STOP: 9,
  APPEND: 10,
} as const

/** Each file may use those before it. Single entries come with the vector kernels, and each block size by itself. */
const FILES = {
  common: [
    'dialect',
    'values',
    'sums',
    'search',
    'slices',
    'long_rows',
    'levels',
    'colors',
    'factor',
    'sweeps',
    'spinning',
  ],
  entries: [
    'scalars',
    'vectors',
    'views',
    'gemv',
    'shapes',
    'product',
    'inspection',
    'entry_factor',
    'scan',
    'grounding',
  ],
  blocks: ['blocks', 'block_factor'],
  last: ['exact_residual'],
}

/** The kernels of one value type and block size, with the constants that they share with the host. */
export function kernelSource(type: ValueType, blockSize = 1): string {
  return joinSource(
    type,
    [...FILES.common, ...(blockSize === 1 ? FILES.entries : FILES.blocks), ...FILES.last],
    [
      ...define('', { SLICE, PANEL, SHORT_ROW, SHARED_WIDTH, VIEW_BATCH, PROGRAM_LENGTH, SCAN_BATCH }),
      ...define('', { FILL_BATCH, GIVEN_UP, MAX_COLUMNS, MAX_BLOCK_SIZE, BLOCK: blockSize }),
      ...define('PART_', PART),
      ...define('DIAGONAL_', DIAGONAL),
      ...define('OP_', OP),
      ...enumerate('REDUCE_', REDUCTIONS),
    ],
  )
}

export function define(prefix: string, values: Record<string, number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `#define ${prefix}${name} ${Number(value)}`)
}

export function enumerate(prefix: string, names: readonly string[]): string[] {
  return define(prefix, Object.fromEntries(names.map((name, code) => [name, code])))
}

/** These files of kernels/ for one value type, after the definitions that they need. */
export function joinSource(type: ValueType, files: readonly string[], definitions: readonly string[]): string {
  const { single, field } = VALUE_TYPES[type]
  return [
    ...define('', { GROUP_SIZE, SINGLE: single, COMPLEX: field === 'complex' }),
    ...definitions,
    ...files.map((name) => `#line 1 "${name}.cl"\n${readFileSync(builtFile(`kernels/${name}.cl`), 'utf8')}`),
  ].join('\n')
}
