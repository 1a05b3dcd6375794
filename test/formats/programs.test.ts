// The text of other programs, beyond the sample system that binary.test.ts reads from each.
import { readFileSync, rmSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { readFile, readVectorsFile, toCsr, writeVectorFile } from '../../src/formats/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { casePath, failureOf, market, readMatrixFile, readVector, scratch, spelled, tarMember } from './helpers.js'
import { REAL, RHS, rocsparseio, SAMPLES } from './samples.js'

const { fileOf, pathOf } = scratch()
const textOf = (name) => readFileSync(casePath(name), 'utf8')
const contentsIn = (content, hints = {}) => readFile(fileOf(content), { wants: 'either', ...hints })
const matrixIn = async (content, hints = {}) => spelled(await readMatrixFile(fileOf(content), hints))
const valuesIn = async (content, length) => [...(await readVector(fileOf(content), length)).values]

const MATRICES = [
  'r01_A.00000',
  'r02_A.txt',
  'r02_A.m',
  'r03_A.txt',
  'r03_A_morse.txt',
  'r04_A_matlab.txt',
  'r05_A_csr.txt',
  'r06_system.mat',
  'r13_lis.mtx',
  'r14_A.txt',
  'c18_A.mtx',
]
const VECTORS = ['r01_b.00000', 'r01_parvec.0', 'r02_b.txt', 'r02_b.m', 'r03_b.txt']

it.each([...MATRICES, ...VECTORS])('%s is the same as Windows and editors save it', async (name) => {
  const text = textOf(name)
  const expected = await contentsIn(text)
  const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`
  for (const content of [
    windows,
    Buffer.from(windows, 'utf16le'),
    text.replaceAll('\n', '\r'),
    text.trimEnd(),
    `${text}\n\n`,
  ]) {
    expect(await contentsIn(content)).toEqual(expected)
  }
})

it.each(MATRICES)('%s is refused when entries are cut off, wherever that is', async (name) => {
  const text = textOf(name)
  const { main } = await contentsIn(text)
  for (let length = 150; length < text.length; length += length < text.length - 120 ? 97 : 1) {
    const cut = await failureOf(contentsIn(text.slice(0, length)))
    if (!cut.main) expect(cut.code).toBe('malformed-file')
    // CSR's first numbers are also a vector, and a last row of its diagonal alone is how an unknown is pinned.
    else if (cut.main.cols > 1 && !text.slice(0, length).endsWith('47 47 4.37500000000000e+00\n'))
      expect(cut.main.colIdx).toEqual(main.colIdx)
  }
})

it("reads deal.II's pairs with a blank after the comma too", async () => {
  const text = textOf('r14_A.txt')
  expect(await matrixIn(text.replaceAll(',', ', '))).toEqual(await matrixIn(text))
})

describe("a vector that begins like hypre's", () => {
  const SMALL = 1.23456789012345e-12

  it.each([[[1, SMALL]], [[1, SMALL, SMALL]], [[300, SMALL, 0.5]], [[2, SMALL, 0.5]]])(
    'is read as %j',
    async (values) => {
      const path = fileOf(`${values.join('\n')}\n`, 'x.txt')
      expect([...(await readVector(path, values.length)).values]).toEqual(values)
    },
  )

  it.each([
    ['# re im\n', [1, 1, 1, SMALL]],
    ['# re im\n', [0, 2, 0, 5, 1, 6, 2, 7]],
    ['', [-1, 0, -1, SMALL]],
  ])('is complex, under the label %j, with %j', async (label, values) => {
    const text = values.map((part, at) => `${part}${at % 2 ? '\n' : ' '}`).join('')
    expect([...(await readVector(fileOf(label + text, 'x.txt'), values.length / 2)).values]).toEqual(values)
  })

  it("is hypre's under any name, and refused if it is cut off", async () => {
    const text = `3\n${`${SMALL}\n`.repeat(3)}`
    expect([...(await readVector(fileOf(text, 'b.txt'), 3)).values]).toEqual([SMALL, SMALL, SMALL])
    await expect(readVector(fileOf(text.slice(0, -30), 'b.txt'), 3)).rejects.toThrow('ends')
  })
})

describe("hypre's parts", () => {
  const MATRIX = [
    '0 1 0 1\n0 0 4\n0 1 -1\n1 1 5\n1 0 0.5\n1 3 2.5\n',
    '2 1 2 1\n',
    '2 3 2 3\n2 2 6\n2 3 -0.25\n3 3 7\n3 0 0.1\n3 2 3\n',
  ]
  const VECTOR = ['0 -1\n', '0 2\n0 1\n1 2.5\n2 -3\n', '3 3\n3 0.1\n']
  const PIECES = [
    '3\n1.00000000000000e+00\n2.50000000000000e+00\n-3.00000000000000e+00\n',
    '0\n',
    '1\n1.00000000000000e-01\n',
  ]
  const written = (stem, parts, digits = 5) =>
    parts.map((part, rank) => fileOf(part, `${stem}.${String(rank).padStart(digits, '0')}`))

  it('are joined, also if a rank is empty or a part gzipped, and from one file', async () => {
    const [first, , last] = written('A', MATRIX)
    expect(spelled(await readMatrixFile(first))).toBe(REAL)
    rmSync(last)
    fileOf(gzipSync(MATRIX[2]), 'A.00002.gz')
    expect(spelled(await readMatrixFile(first))).toBe(REAL)
    expect(await matrixIn(MATRIX.join(''))).toBe(REAL)
    expect([...(await readVector(written('b', VECTOR)[0], 4)).values]).toEqual(RHS)
    expect([...(await readVector(written('p', PIECES, 1)[0], 4)).values]).toEqual(RHS)
  })

  it.each([1, 2])('are named if number %i is missing', async (rank) => {
    const [matrix, vector, pieces] = [
      written(`A${rank}`, MATRIX),
      written(`b${rank}`, VECTOR),
      written(`p${rank}`, PIECES, 1),
    ]
    for (const paths of [matrix, vector, pieces]) rmSync(paths[rank])
    await expect(readMatrixFile(matrix[0])).rejects.toThrow(`${matrix[rank]} is missing`)
    await expect(readVector(vector[0], 4)).rejects.toThrow(`${vector[rank]} is missing`)
    await expect(readVector(pieces[0], 4)).rejects.toThrow(`${pieces[rank]} is missing`)
    fileOf('4\n0\n3\n', `p${rank}.INFO.0`)
    await expect(readFile(pieces[0], { wants: 'either' })).rejects.toThrow(`${pieces[rank]} is missing`)
  })

  it('are never solved alone', async () => {
    const paths = written('alone', MATRIX)
    await expect(readMatrixFile(paths[2])).rejects.toThrow(`Name the first part, ${paths[0]}`)
    for (const part of [MATRIX[0], MATRIX[2]]) await expect(matrixIn(part)).rejects.toThrow('another rank is missing')
    for (const rank of [0, 1]) fileOf('', `par.INFO.${rank}`)
    await expect(readMatrixFile(fileOf(SAMPLES['mfem-csr.txt'], 'par.D.0'))).rejects.toThrow('HYPRE_IJMatrixPrint')
  })

  it('must be whole, and of one run', async () => {
    await expect(readMatrixFile(written('stale', [...MATRIX, '3 3 3 3\n3 3 1\n'])[0])).rejects.toThrow(
      /stale.00003, line 1: .*another run/,
    )
    const parts = [textOf('r01_two_A.00000').replace(/(?:.*\n){9}$/, ''), textOf('r01_two_A.00001')]
    await expect(readMatrixFile(written('cut', parts)[0])).rejects.toThrow(/cut.00000: the file seems cut off/)
  })

  it('keep their size where the last rows are empty', async () => {
    expect(await matrixIn('0 3 0 3\n0 0 1\n1 0 2\n')).toBe('1 0 0 0; 2 0 0 0; 0 0 0 0; 0 0 0 0')
    expect(await matrixIn('1 2 1 3\n1 3 1\n')).toBe('0 0 1; 0 0 0')
  })

  it('are no other vectors of the same name', async () => {
    const step = (value) => `1\n${value.toExponential(14).replace('+', '+0')}\n`
    expect([...(await readVector(written('step', [step(1), step(2)], 1)[0], 1)).values]).toEqual([1])
  })
})

describe("PETSc's text", () => {
  const object = (type, body) => `Mat Object: 1 MPI process\n  type: ${type}\n${body}`

  it('fills in a real SBAIJ matrix, and doubts only a complex one', async () => {
    const blocks = 'row 0: (0, 4.)  (1, -1.)  (2, 3.)\nrow 1: (0, -1.)  (1, 5.)\nrow 2: (2, 6.)\n'
    expect(await matrixIn(object('mpisbaij', blocks))).toBe('4 -1 3; -1 5 0; 3 0 6')
    const upper = 'row 0: (0, 4.)  (1, 1. - 2. i)\nrow 1: (1, 5.)\n'
    expect((await contentsIn(object('seqsbaij', upper))).mayBeHalf).toBe(true)
    expect((await contentsIn(object('seqaij', upper))).mayBeHalf).toBe(false)
  })

  it('keeps empty rows, and is found among other output', async () => {
    const old = 'Solving\nMatrix Object: 1 MPI processes\n  type: seqaij\nrow 0: (0, 4) \nrow 1:\nNorm of error 1e-9\n'
    expect(await matrixIn(old)).toBe('4 0; 0 0')
  })

  it('turns complex at any line of a vector', async () => {
    const values = await valuesIn(`Vec Object: 1 MPI process\n  type: seq\n${'1.\n'.repeat(3000)}2. - 3. i\n4.\n`, 3002)
    expect(values.slice(-6)).toEqual([1, 0, 2, -3, 4, 0])
    expect(await valuesIn('Vec Object: 2 MPI processes\nProcess [0]\n0: 1.5\nProcess [1]\n1: 2.5\n', 2)).toEqual([
      1.5, 2.5,
    ])
  })

  it('takes the one vector beside a matrix for b, unless it is the solution', async () => {
    const system = (name) =>
      `Vec Object: ${name} 1 MPI process\n3.\n5.\n${object('seqaij', 'row 0: (0, 4.)\nrow 1: (1, 2.)\n')}`
    expect([...(await contentsIn(system('load'))).rhs.values]).toEqual([3, 5])
    expect((await contentsIn(system('solution'))).rhs).toBeUndefined()
  })
})

it("mirrors FreeFEM's halves without conjugating, and doubts a complex one of the second kind", async () => {
  const half = (kind) => `#  HashMatrix Matrix (COO) 0x1\n2 2 2 ${kind} 0 0 0\n0 0 (4,0)\n1 0 (1,2)\n`
  expect(await matrixIn(half(1))).toBe('4+0i 1+2i; 1+2i 0')
  expect(await contentsIn(half(2))).toMatchObject({ mayBeHalf: true, mirror: undefined })
  expect(await matrixIn('# Sparse Matrix (Morse)\n2 2 1  2\n1 1 4\n2 1 3\n')).toBe('4 3; 3 0')
  expect(await valuesIn('3\t\n\t(1,0)\t(2.5,1)\n\t(0,6)\t', 3)).toEqual([1, 0, 2.5, 1, 0, 6])
  await expect(valuesIn('3\t\n\t1\t2\n\t3\t4\t', 3)).rejects.toThrow('goes on after')
})

it.each([
  ['C', '4+8i -1+-2i 0 0; 0.5+1i 5+10i 0 2.5+5i; 0 0 6+12i -0.25+-0.5i; 0.1+0.2i 0 3+6i 7+14i'],
  ['D', REAL],
  ['I', '1 0; 0 1'],
  ['L', '1 0 0 0; 0 1 0 0; 0 0 1 0; 0 0 0 1'],
  ['Z', '0 0; 0 0'],
  ['g', '1 2'],
  ['m.K', '1 0; 0 1'],
  ['m.in.f', '1 2'],
  ['n', '1 2; 3 4'],
  ['r', '1 2 3 4'],
  ['s', '3'],
  ['z', '0+1i'],
])("reads the variable %s among Octave's cells, strings and functions", async (variable, matrix) => {
  expect(await matrixIn(SAMPLES['system-octave.txt'], { variable })).toBe(matrix)
})

describe('vectors after the entries of Matrix Market', () => {
  const amgx = (...tail) => market('matrix coordinate real general', '%%AMGX rhs', '2 2 2', '1 1 4', '2 2 5', ...tail)

  it('may begin with a value that is their length', async () => {
    expect(await valuesIn(amgx(2, 7), 2)).toEqual([2, 7])
    expect(await valuesIn(amgx(2, 2, 7), 2)).toEqual([2, 7])
    await expect(valuesIn(amgx(2, '7.0e+00'), 2)).rejects.toThrow(
      'declares 2 numbers after the entries, but the file has 1',
    )
  })

  it('give x to --x0', async () => {
    const guessIn = async (name) => [...(await readVectorsFile(fileOf(SAMPLES[name]), 4, { role: 'guess' }))[0].values]
    expect([await guessIn('system-amgx.mtx'), await guessIn('system-lis.mtx')]).toEqual([[0, 0, 0, 0], RHS])
  })
})

it('writes a complex vector as the text that rocALUTION can read', async () => {
  await writeVectorFile(pathOf('x.rocalution'), { field: 'complex', values: Float64Array.of(1, -0, 2.5, 1e-30) })
  expect(readFileSync(pathOf('x.rocalution'), 'utf8')).toBe('(1.0,-0.0)\n(2.5,1.0e-30)\n')
})

it('reads a Fortran format with blanks after its fields', async () => {
  const values = [4, 0.5, 0.1, -1, 5, 6, 3, 2.5, -0.25, 7].map(
    (value, at) => `${value.toExponential(4).padStart(12)}${at % 2 ? '|\n' : ' '}`,
  )
  const content = `Title\n7 1 1 5 0\nRUA 4 4 10 0\n(5I2) (10I1) (2(E12.4,1X))\n 1 4 6 811\n1241234234\n${values.join('')}`
  expect(await matrixIn(content)).toBe(REAL)
})

it("takes a tar member's size from its pax header", async () => {
  const matrix = SAMPLES['plain.mtx'].toString()
  const record = `12 size=${matrix.length}\n`
  const archive = [
    tarMember('pax', 'x', record.length, record),
    tarMember('four/four.mtx', '0', 0, matrix),
    Buffer.alloc(1024),
  ]
  expect(await matrixIn(Buffer.concat(archive))).toBe(REAL)
})

it.each([
  [/Octave's binary.*-v7/, readFileSync(casePath('r06_binary.mat'))],
  [/AmgX's binary.*matrix_writer/, '%%NVAMGBinary\n\x01\0'],
  [/AmgX's line has "blocks"/, market('matrix coordinate real general', '%%AMGX blocks', '1 1 0')],
  [/Lis's binary.*LIS_FMT_MM/, market('matrix coordinate real general', '4 4 10 1 0 2', '\x01\0')],
  [/Lis's own.*LIS_FMT_MM/, '#LIS A vec\n1\n# 0 2\n1.0 2.0\n'],
  [/hypre's binary.*HYPRE_IJMatrixPrint/, `\x01${'\0'.repeat(7)}\x04${'\0'.repeat(7)}`],
  [/block_write.*print/, '[10][\0'],
  [/deal.II.*across/, ' 0,0:4 0,1:-1\n'],
  [/ELL storage.*ConvertToCSR/, rocsparseio([6], 0)],
  [/ascii_info/, 'Mat Object: 1 MPI process\n  type: seqaij\n  rows=4, cols=4\n'],
  [/line 2: "4,25" is not a number/, '0 0 0 0\n0 0 4,25\n'],
  [/line 3: "nan" is not a finite/, '0 1 0 1\n0 0 1\n1 1 nan\n'],
  [/line 3: this line should have 3 numbers/, '0 1 0 1\n0 0 1\n1 1 2 3.5\n'],
  [/line 2: this should be row 1, but is row 2/, 'row 0: (0, 1.)\nrow 2: (2, 1.)\n'],
])('refuses a file with %s', (message, content) => expect(matrixIn(content)).rejects.toThrow(message))

it.each([
  ['0 0 4 5\n1 1 6 7\n2 2 8 9\n3 3 1 1\n4 4 1 1', 'text', 5],
  ['3\n0\n0\n0\n0\n0\n1\n', 'text', 7],
  ['1 2 3 4', 'text', 4],
])('does not take %j for a dialect', async (content, format, rows) => {
  const { main, format: found } = await contentsIn(content)
  expect([found, (await toCsr(main, { name: '' }, new Pacer())).rows]).toEqual([format, rows])
})
