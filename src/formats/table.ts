// Every format. Each one's code is imported only when a file needs it.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the signatures of binary files are made of them
import type { Reader, Request, Writer } from './format.js'
import type { ByteSource } from './io/source.js'
import { errorAt } from './messages.js'
import { csrSizes, HEAD_BYTES, isHypreIJ, isHypreParVector, isRankBlock } from './programs/signs.js'

/** Judges by the first bytes, a character each. A pattern sees no byte-order mark. Only the files of several ranks also show in their names. */
type Sign = RegExp | ((head: string, request: Request, path: string) => boolean)

interface Format {
  readonly name: string
  readonly matches?: Sign
  /** Whether such a file may also be plain text, which it is taken for if `--format` is given. */
  readonly guessed?: boolean
  readonly read?: Reader
  readonly output?: Output
  /** Whether programs save half of a symmetric matrix in it, with no way to say so. */
  readonly mayBeHalf?: boolean
}

export interface Output {
  readonly endings: readonly string[]
  writer(): Promise<Writer>
  /** Whether its vectors, side by side, are also its way to hold a dense matrix. */
  readonly tabular?: boolean
  /** How many right-hand sides it has a place for beside a matrix. */
  readonly rhsColumns?: number
  /** Whether they may be complex beside a real one, or the reverse. */
  readonly mixesFields?: boolean
}

function from(load: () => Promise<{ read: Reader }>): Reader {
  return async (source, request) => (await load()).read(source, request)
}

/** A format that is known only so that the message can say what to do. */
function refused(name: string, matches: Sign, advice: string): Format {
  return {
    name,
    matches,
    read: (source) => Promise.reject(errorAt(source, `this is ${name}, which is not read. ${advice}`)),
  }
}

const unpack = (program: string) =>
  `Unpack it with \`${program} -d\`, or pipe it in with \`${program} -dc FILE | krylov … -\`.`
const RESAVE = "Load it in MATLAB and save it again with save(FILE, '-v7')."

/** The first match counts, so signatures come before guesses. */
export const FORMATS: readonly Format[] = [
  {
    name: 'NumPy .npy',
    matches: /^\x93NUMPY/,
    read: from(() => import('./numpy/npy.js')),
    output: { endings: ['.npy'], writer: async () => (await import('./numpy/write.js')).npyWriter, tabular: true },
  },
  {
    name: 'NumPy .npz',
    matches: /^PK(?:\x03\x04|\x05\x06)/,
    read: from(() => import('./numpy/npz.js')),
    output: {
      endings: ['.npz'],
      writer: async () => (await import('./numpy/write.js')).npzWriter,
      rhsColumns: Infinity,
      mixesFields: true,
    },
  },
  {
    name: 'PETSc binary',
    matches: /^(?:\0{4})?\0\x12\x7b[\x50\x4e]/,
    read: from(() => import('./petsc.js')),
    mayBeHalf: true,
    output: { endings: ['.petsc'], writer: async () => (await import('./petsc.js')).writer, rhsColumns: 1 },
  },
  {
    name: 'rocALUTION binary',
    matches: /^#rocALUTION binary (?:csr|vector) file\n/,
    read: from(() => import('./rocalution.js')),
    output: { endings: ['.rocalution', '.csr'], writer: async () => (await import('./rocalution.js')).writer },
  },
  { name: 'rocsparseio', matches: /^ROCSPARSEIO\.1\0/, read: from(() => import('./rocsparseio.js')) },
  {
    name: 'MATLAB 7.3',
    matches: /^(?:MATLAB 7\.3 MAT-file|.{124}\0\x02IM.{384}\x89HDF)/s,
    read: from(() => import('./matlab/v73.js')),
  },
  {
    name: 'MATLAB 5',
    matches: /^(?:MATLAB 5\.0 MAT-file|.{124}(?:\0\x01IM|\x01\0MI))/s,
    read: from(() => import('./matlab/read.js')),
  },
  {
    name: 'tar',
    matches: /^.{257}ustar[\0 ]/s,
    read: async (source, request) => (await import('./suitesparse.js')).readArchive(source, request, recognise),
  },
  refused(
    "hypre's binary format",
    /^\x01\0{7}[\x04\x08]\0{7}/,
    'Write text with HYPRE_IJMatrixPrint and HYPRE_IJVectorPrint.',
  ),
  // A type below 5000, two sizes, 0 or 1, and the length of a name, in either byte order.
  refused(
    'MATLAB 4',
    /^(?:.[\0-\x13]\0\0.{8}[\0\x01]\0{3}[^\0]\0{3}|\0\0[\0-\x13].{9}\0{3}[\0\x01]\0{3}[^\0])[a-z]/is,
    RESAVE,
  ),
  refused('HDF5', /^\x89HDF/, 'Export the matrix as Matrix Market, with scipy.io.mmwrite for one.'),
  refused('bzip2 data', /^BZh\d/, unpack('bzip2')),
  refused('xz data', /^\xfd7zXZ/, unpack('xz')),
  refused('Zstandard data', /^\x28\xb5\x2f\xfd/, unpack('zstd')),
  refused('gzip inside gzip', /^\x1f\x8b/, unpack('gzip')),
  refused("Octave's binary format", /^Octave-1-[LB]/, "Load it in Octave and save it again with save('-v7', FILE)."),
  refused("AmgX's binary format", /^%%NVAMGBinary/, 'Write it with matrix_writer=matrixmarket.'),
  refused("Lis's binary format", /^%%MatrixMarket.*\n\d+(?: \d+){4} [12]\n/, 'Write it with LIS_FMT_MM.'),
  refused("Lis's own format", /^#LIS [AB] /, 'Write it with LIS_FMT_MM.'),
  refused("deal.II's block_write", /^(?:\[\d+\]\[|\d+\n\[.*\0)/s, 'Write it with print(out).'),
  refused('binary data of an unknown kind', /\0/, 'Save it as Matrix Market, .npz or .mat.'),
  {
    name: 'Matrix Market',
    matches: /^[ \t]*%+MatrixMarket/im,
    read: from(() => import('./matrix-market/read.js')),
    output: { endings: ['.mtx'], writer: async () => (await import('./matrix-market/write.js')).writer, tabular: true },
  },
  {
    name: 'Harwell-Boeing',
    matches: /\d\s+^[ \t]*[rcpiq][suhzr][ae](?:[ \t]+\d+){3,4}\s+\(/im,
    read: from(() => import('./harwell-boeing/read.js')),
  },
  {
    name: 'Octave text',
    matches: /^\s*# (?:Created by Octave|name: .*\s+# type: )/im,
    read: from(() => import('./programs/octave.js')),
  },
  {
    name: 'PETSc text',
    matches: /^[ \t]*(?:%? *(?:Mat|Vec)(?:rix|tor)? Object:|row 0:|% Size = \d+ \d+\s+% Nonzeros)/im,
    guessed: true,
    read: from(() => import('./programs/petsc-text.js')),
  },
  {
    name: 'MFEM text',
    matches: /^[ \t]*(?:\[row 0\]|% size \d+ \d+\s+% Non Zeros \d)/im,
    guessed: true,
    read: from(() => import('./programs/petsc-text.js')),
  },
  {
    name: 'FreeFEM text',
    matches: /^[ \t]*# +(?:Sparse Matrix \(Morse\)|HashMatrix Matrix \(COO\))/im,
    read: from(() => import('./programs/freefem.js')),
  },
  {
    name: 'FreeFEM text',
    matches: /^\d+(?: \d+)?\t[\r\n]+\t *[^\s]/,
    guessed: true,
    read: from(() => import('./programs/freefem.js')),
  },
  {
    name: 'deal.II text',
    matches: /^(?:\s|[#%].*[\r\n])*\(\d+, ?\d+\)[ \t]+(?:[-+\d]|\(.*\)\s+\(\d+, ?\d+\)[ \t]|nan|inf)/i,
    read: from(() => import('./programs/dealii.js')),
    mayBeHalf: true,
  },
  refused("deal.II's matrix on one line", /^ \d+,\d+:[-(\d]/, 'Write it with print(out), without `across`.'),
  refused(
    "one rank's block from HYPRE_ParCSRMatrixPrint",
    isRankBlock,
    'Write the matrix with HYPRE_IJMatrixPrint or hypre_ParCSRMatrixPrintIJ.',
  ),
  {
    name: 'hypre IJ',
    matches: isHypreIJ,
    guessed: true,
    read: from(() => import('./programs/hypre.js')),
    mayBeHalf: true,
  },
  {
    name: 'hypre ParVector',
    matches: isHypreParVector,
    guessed: true,
    read: async (source, request) => (await import('./programs/hypre.js')).readParVector(source, request),
  },
  {
    name: 'CSR text',
    matches: (head, { wants }) => wants !== 'vectors' && csrSizes(head) !== undefined,
    guessed: true,
    read: from(() => import('./programs/csr.js')),
    mayBeHalf: true,
  },
  {
    name: 'text',
    matches: /^/,
    read: from(() => import('./text/read.js')),
    mayBeHalf: true,
    output: { endings: ['.txt'], writer: async () => (await import('./text/write.js')).textWriter, tabular: true },
  },
  {
    name: 'CSV',
    output: { endings: ['.csv'], writer: async () => (await import('./text/write.js')).csvWriter, tabular: true },
  },
]

/** Tells the format by content; the file's ending plays no part. */
export async function recognise(source: ByteSource, request: Request): Promise<{ name: string; read: Reader }> {
  const head = (await source.peek(HEAD_BYTES)).toString('latin1')
  if (head === '') throw errorAt(source, 'the file is empty.')
  const unmarked = head.replace(/^\xef\xbb\xbf/gm, '')
  const { format = 'auto' } = request
  const fits = ({ matches, guessed }: Format) =>
    (!guessed || format === 'auto') &&
    (matches instanceof RegExp ? matches.test(unmarked) : matches?.(head, request, source.session.path ?? ''))
  const { name, read, mayBeHalf } = FORMATS.find(fits) as Format & { read: Reader }
  return { name, read: async (...args) => ({ mayBeHalf, ...(await read(...args)) }) }
}
