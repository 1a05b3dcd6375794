import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { BANNER } from './matrix-market/header.js'
import { readMarketMatrix, readMarketVector } from './matrix-market/read.js'
import { errorAt } from './messages.js'
import { NPY_MAGIC, readNpyVector } from './npy.js'
import type { ByteSource } from './source.js'
import { readTextVector } from './text/read.js'
import { refuseTextMatrix } from './text/refuse-matrix.js'

const HEAD_BYTES = 1024

/** A kind of content. One that lacks the reader asked for is refused by its name, with its advice. */
export interface InputFormat {
  /** Completes "this is …". */
  readonly name: string
  /** Judges by the first bytes, a character each. */
  matches(head: string): boolean
  readMatrix?(source: ByteSource): Promise<CsrMatrix>
  readVector?(source: ByteSource, length: number): Promise<HostVector>
  readonly advice?: string
}

const startsWith =
  (...signatures: string[]) =>
  (head: string) =>
    signatures.some((signature) => head.startsWith(signature))

const UNPACK = 'Unpack it first: of the compressed forms, only gzip is read.'

/** The first match counts, so signatures come before guesses. */
const INPUT_FORMATS: readonly InputFormat[] = [
  { name: 'a NumPy .npy file', matches: startsWith(NPY_MAGIC), readVector: readNpyVector },
  { name: 'bzip2 data', matches: (head) => /^BZh\d/.test(head), advice: UNPACK },
  { name: 'xz data', matches: startsWith('\xfd7zXZ'), advice: UNPACK },
  { name: 'Zstandard data', matches: startsWith('\x28\xb5\x2f\xfd'), advice: UNPACK },
  { name: 'a tar archive', matches: (head) => head.startsWith('ustar', 257), advice: 'Unpack it first.' },
  { name: 'a zip archive, such as .npz or .xlsx', matches: startsWith('PK\x03\x04') },
  { name: 'a MATLAB .mat file', matches: (head) => /^MATLAB \d\.\d MAT-file/.test(head) },
  { name: 'UTF-16 text', matches: startsWith('\xff\xfe', '\xfe\xff'), advice: 'Save it as UTF-8.' },
  { name: 'binary data', matches: (head) => head.includes('\0') },
  {
    name: 'Matrix Market',
    matches: (head) => BANNER.test(new TextDecoder().decode(Buffer.from(head, 'latin1'))),
    readMatrix: readMarketMatrix,
    readVector: readMarketVector,
  },
]

const PLAIN_TEXT: InputFormat = {
  name: 'plain text',
  matches: () => true,
  readMatrix: refuseTextMatrix,
  readVector: readTextVector,
}

/** Tells the format by content; the file's name plays no part. */
export async function recognise(source: ByteSource): Promise<InputFormat> {
  const head = (await source.peek(HEAD_BYTES)).toString('latin1')
  if (head === '') throw errorAt(source, 'the file is empty.')
  return INPUT_FORMATS.find((format) => format.matches(head)) ?? PLAIN_TEXT
}
