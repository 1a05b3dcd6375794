// One small system in every format. SciPy, NumPy and PETSc wrote the files in samples/; see peers/write-samples.py.
import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { pack } from '../../src/formats/binary/pack.js'
import { market } from './helpers.js'

export const REAL = '4 -1 0 0; 0.5 5 0 2.5; 0 0 6 -0.25; 0.1 0 3 7'
export const COMPLEX = REAL.replace(/[^\s;]+/g, (value) => (value === '0' ? '0' : `${value}+${2 * value}i`))
export const RHS = [1, 2.5, -3, 0.1]

/** Row, column and value, from 1. */
export const ENTRIES = REAL.split('; ').flatMap((line, row) =>
  line.split(' ').flatMap((value, column) => (value === '0' ? [] : [[row + 1, column + 1, Number(value)]])),
)

export const samplePath = (name) => fileURLToPath(new URL(`samples/${name}`, import.meta.url))

const ROW_STARTS = [0, 2, 5, 7, 10]
const COLUMNS = ENTRIES.map(([, column]) => column - 1)
const VALUES = ENTRIES.map(([, , value]) => value)

export const rocalution = (version, sizes, values = VALUES) =>
  Buffer.concat([
    Buffer.from('#rocALUTION binary csr file\n'),
    pack('little', ['i4', version], sizes, ['i4', ...ROW_STARTS, ...COLUMNS], ['f8', ...values]),
  ])

const HARWELL_BOEING = `Numbers that touch, and a right-hand side                               FOUR
             6             1             1             3             1
RUA                        4             4            10             0
(5I2)           (10I1)          (1P,4D9.2)          (4F5.1)
F                          1             0
 1 4 6 811
1241234234
 4.00D+00 5.00D-01 1.00D-01-1.00D+00
 5.00D+00 6.00D+00 3.00D+00 2.50D+00
-2.50D-01 7.00D+00
  1.0   25 -3.0  0.1
`

const lines = ENTRIES.map((entry) => entry.join(' '))
const complexValues = VALUES.flatMap((value) => [value, 2 * value])

/** A name that begins with `system` holds b too, and one that begins with `complex` holds (1 + 2i)A. */
export const SAMPLES = {
  ...Object.fromEntries(readdirSync(samplePath('')).map((name) => [name, readFileSync(samplePath(name))])),
  'plain.mtx': Buffer.from(market('matrix coordinate real general', '% four', '4 4 10', ...lines)),
  'triplets.txt': Buffer.from(`${lines.join('\n')}\n4 4 0\n`),
  'triplets.csv': Buffer.from(`row;col;value\r\n${lines.join('\r\n').replaceAll(' ', ';').replaceAll('.', ',')}`),
  'dense.csv': Buffer.from(REAL.replaceAll('; ', '\n').replaceAll(' ', ',')),
  'system.rua': Buffer.from(HARWELL_BOEING),
  'old.csr': rocalution(20000, ['i4', 4, 4, 10]),
  'new.csr': rocalution(30000, ['i8', 4, 4, 10]),
  'complex.csr': rocalution(30000, ['i8', 4, 4, 10], complexValues),
  'wide.petsc': pack('big', ['i8', 1211216, 4, 4, 10, 2, 3, 2, 3, ...COLUMNS], ['f8', ...VALUES]),
  'dense.petsc': pack('big', ['i4', 1211216, 4, 4, -1], ['f8', ...REAL.split(/;? /).map(Number)]),
}
