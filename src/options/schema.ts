// Every option of a solve, declared once. The command's flags and the library's types come from here.
import * as z from 'zod'
import { MAX_THREADS } from '../backends/device.js'
import { MAX_COLUMNS } from '../backends/handles.js'
import { BACKEND_NAMES } from '../backends/index.js'
import { SCALARS, TEXT_LAYOUTS } from '../formats/index.js'
import { PARAMETERS, PRECONDITIONERS } from '../preconditioners/index.js'
import { availableCores } from '../runtime/cgroup.js'
import { KrylovError } from '../runtime/errors.js'
import { SOLVERS } from '../solvers/index.js'
import { MAX_BLOCK_SIZE } from '../sparse/blocks.js'
import { isList, type VectorInput } from '../sparse/input.js'
import { ORDERINGS } from '../sparse/orderings/index.js'
import { SCALINGS } from '../sparse/scalings/index.js'
import { choice, numeric, oneOf, option, optionsFor, schemaOf, toggle } from './declare.js'

export const NULL_SPACES = ['auto', 'none', 'constant'] as const
const PRECISIONS = ['double', 'single', 'mixed'] as const

export const DEFAULT_MAX_ITER = 10_000
export const DEFAULT_RESTART = 30

export type SolvePrecision = (typeof PRECISIONS)[number]

function namesOf<Name extends string>(table: Record<Name, unknown>): Name[] {
  return Object.keys(table) as Name[]
}

/** Options that may change from one right-hand side to the next. */
const STOPPING = {
  rtol: numeric(
    z.number().min(0).optional(),
    'TOL',
    'Stop at |b - Ax| <= rtol |b|. [default: 1e-8, or 1e-5 in single precision]',
  ),
  atol: numeric(z.number().min(0).default(0), 'TOL', 'Also stop at |b - Ax| <= atol.'),
  norm: choice(['auto', 'plain', 'scaled'], 'With scaled, the residual with rows scaled alike must meet rtol too.'),
  maxIter: numeric(z.int().min(0).default(DEFAULT_MAX_ITER), 'N', 'Steps for each attempt.'),
  timeLimit: numeric(z.number().min(0).optional(), 'SECONDS', 'Stop after this long, keeping the best x.'),
  estimateError: toggle('Spend a second, loose solve on estimating the error of x.'),
  projectRhs: toggle('For a singular symmetric A: take out the part of b that no x can reach.'),
}

const METHOD = {
  solver: choice(['auto', ...namesOf(SOLVERS)], 'The Krylov method.'),
  precond: choice(['auto', ...namesOf(PRECONDITIONERS)], 'The preconditioner.'),
  reorder: choice(
    ['auto', ...namesOf(ORDERINGS)],
    'The order of the unknowns in the preconditioner: amd and nd (nested dissection) reduce fill.',
  ),
  scale: choice(['auto', ...namesOf(SCALINGS)], 'How A is scaled for the preconditioner.'),
  restart: numeric(
    z.int().min(1).max(MAX_COLUMNS).optional(),
    'N',
    `Steps in a GMRES cycle. [default: ${DEFAULT_RESTART}, or more where auto sees fit]`,
  ),
  shift: option(
    z.union([z.literal('auto'), z.number().min(0)]).default('auto'),
    'auto|ALPHA',
    'auto or a number of at least 0',
    'Factor A + ALPHA diag(A). With auto, only after a bad pivot.',
    { words: ['auto'] },
  ),
  ...optionsFor(PARAMETERS),
  nullSpace: option(
    z.union([z.string().min(1), z.array(z.custom<VectorInput>()).min(1)]).default('auto'),
    'NAME|FILE',
    'auto, none, constant, or a file of columns (in the library, also a list of vectors)',
    'What x is kept orthogonal to: none, constant, or the columns of FILE. With auto, a constant on each part that floats.',
    { words: NULL_SPACES, file: true },
  ),
  nearNullSpace: option(
    z.union([z.string().min(1), z.array(z.custom<VectorInput>()).min(1)]).optional(),
    'FILE',
    'a file of columns (in the library, also a list of vectors)',
    'For amg: vectors that A nearly annuls. [default: a constant for each unknown of a block]',
    { file: true },
  ),
  coordinates: option(
    z.union([z.string().min(1), z.array(z.custom<ArrayLike<number>>()).min(1)]).optional(),
    'FILE',
    'a file with a row for each node (in the library, also a list of [x, y, z])',
    'Where the nodes are, which gives the rigid-body modes of elasticity, for amg and for a free body.',
    { file: true },
  ),
  fields: option(
    z.union([z.string().min(1), z.custom<ArrayLike<number>>(isList)]).optional(),
    'FILE',
    'a file with a whole number for each unknown (in the library, also a list of them)',
    'For schur: 0 for each unknown of the first field, and another whole number for the second. [default: found from the diagonal]',
    { file: true },
  ),
  precision: oneOf(
    z.enum(PRECISIONS).optional(),
    PRECISIONS,
    'With mixed, single inside and a double answer. [default: double, or mixed on a device without it]',
  ),
  blockSize: option(
    z.union([z.literal('auto'), z.int().min(1).max(MAX_BLOCK_SIZE)]).default('auto'),
    'auto|N',
    `auto or a whole number from 1 to ${MAX_BLOCK_SIZE}`,
    'Store and precondition the matrix in blocks of N by N.',
    { words: ['auto'] },
  ),
  transpose: choice(['none', 'plain', 'conjugate'], 'Solve with the transpose or the conjugate transpose of A.'),
}

const HARDWARE = {
  backend: choice(['auto', ...BACKEND_NAMES], 'Where to run. With auto, on a GPU if that pays.'),
  device: numeric(z.int().min(0).optional(), 'INDEX', 'An index from `krylov devices`.'),
  threads: numeric(
    z.int().min(1).max(MAX_THREADS).optional(),
    'N',
    'Threads of the cpu backend. [default: the cores available]',
  ),
}

/** Options that say how to read the files. */
const INPUT = {
  format: choice(['auto', ...TEXT_LAYOUTS], 'The layout of a text file that has no banner; mtx has a size line first.'),
  rhsFormat: choice(['auto', ...TEXT_LAYOUTS], 'The same for b; indexed is an index and a value on each line.'),
  indexBase: oneOf(
    z.literal(['auto', 0, 1]).default('auto'),
    ['auto', '0', '1'],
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

export const OPTION_GROUPS = { METHOD, STOPPING, HARDWARE, INPUT }

const OPTIONS = { ...METHOD, ...STOPPING, ...HARDWARE, ...INPUT }
const stoppingSchema = schemaOf(STOPPING)
const schema = schemaOf(OPTIONS)

export type StoppingOptions = z.input<typeof stoppingSchema>
export type Options = z.input<typeof schema>
/** Options with their defaults filled in, but for those that depend on other options or on the matrix. */
export type Settings = z.output<typeof schema> & { threads: number }

/** `spell` gives an option's name as the user wrote it. */
export function resolveOptions(options: unknown, spell = (name: string): string => name): Settings {
  const parsed = parse(schema, options, spell)
  return { ...parsed, threads: parsed.threads ?? Math.min(availableCores(), MAX_THREADS) }
}

/** The tolerance that was given, or the default. Only the latter gives way to rounding. */
export function rtolOf({ rtol, precision }: Settings): number {
  return rtol ?? (precision === 'single' ? 1e-5 : 1e-8)
}

/** The settings with these stopping options in place of their own. */
export function overrideStopping(settings: Settings, options: StoppingOptions): Settings {
  parse(stoppingSchema, options, (name) => name)
  return { ...settings, ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) }
}

/** When a solve that `started` at this time of `performance.now()` must end. */
export function deadlineOf({ timeLimit }: Settings, started: number): number | undefined {
  return timeLimit === undefined ? undefined : started + 1000 * timeLimit
}

function parse<Schema extends z.ZodObject>(
  objectSchema: Schema,
  options: unknown,
  spell: (name: string) => string,
): z.output<Schema> {
  const result = objectSchema.safeParse(options, { jitless: true })
  if (result.success) return result.data
  const [issue] = result.error.issues
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys(objectSchema.shape).join(', ')
    throw new KrylovError('bad-option', `There is no option ${JSON.stringify(issue.keys[0])} here. There are ${known}.`)
  }
  const name = String(issue.path[0])
  const given = (options as Record<string, unknown>)[name]
  const shown = typeof given === 'string' ? JSON.stringify(given) : String(given)
  throw new KrylovError(
    'bad-option',
    `${spell(name)} must be ${OPTIONS[name as keyof typeof OPTIONS].expects}, not ${shown}.`,
  )
}
