import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { readMatrixFile, readVectorFile } from '../../src/formats/index.js'
import { readMarketMatrix } from '../../src/formats/matrix-market/read.js'
import { casePath, failureOf, market, scratch, sourceOf } from './helpers.js'

const { fileOf } = scratch()
const GENERAL = 'matrix coordinate real general'
const SYMMETRIC = 'matrix coordinate real symmetric'
const CLEAN = market(GENERAL, '% note', '2 3 3', '1 1 1.5', '2 3 -2e-3', '1 2 4')
const read = (content) => readMatrixFile(fileOf(content))

function dense({ rows, cols, rowPtr, colIdx, values }) {
  const table = Array.from({ length: rows }, () => Array(cols).fill(0))
  for (let row = 0; row < rows; row++) {
    for (let at = rowPtr[row]; at < rowPtr[row + 1]; at++) table[row][colIdx[at]] = values[at]
  }
  return table.map((row) => row.join(' ')).join('; ')
}

describe('reading Matrix Market', () => {
  it.each([
    ['as it is', CLEAN],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['with CR', CLEAN.replaceAll('\n', '\r')],
    ['with a byte-order mark', `\ufeff${CLEAN}`],
    ['with tabs', CLEAN.replaceAll(' ', '\t')],
    ['with blank lines and indents', `\n${CLEAN.replaceAll('\n', ' \n\n  ')}`],
    ['in capitals', CLEAN.toUpperCase()],
    ['with a title', `Beam, load case 2\n${CLEAN}`],
    ['with no last newline', CLEAN.trimEnd()],
    ['with signs and points on its indices', CLEAN.replace('2 3 -', '+2 3.0 -')],
    ['gzipped', gzipSync(CLEAN)],
    ['gzipped in two members', Buffer.concat([gzipSync(CLEAN.slice(0, 70)), gzipSync(CLEAN.slice(70))])],
  ])('gives the same matrix %s', async (_, content) => {
    expect(dense(await read(content))).toBe('1.5 4 0; 0 0 -0.002')
  })

  it.each([
    ['an upper triangle', market(SYMMETRIC, '2 2 2', '1 2 3', '2 2 1'), '0 3; 3 1'],
    ['two triangles that share no position', market(SYMMETRIC, '3 3 2', '1 2 3', '3 1 4'), '0 3 4; 3 0 0; 4 0 0'],
    ['repeats in one triangle', market(SYMMETRIC, '2 2 2', '2 1 3', '2 1 4'), '0 7; 7 0'],
    ['a skew array', market('matrix array real skew-symmetric', '3 3', 1, 2, 3), '0 -1 -2; 1 0 -3; 2 3 0'],
  ])('mirrors %s', async (_, content, expected) => {
    expect(dense(await read(content))).toBe(expected)
  })

  it.each([
    [market(SYMMETRIC, '2 2 3', '2 1 3', '% gap', '1 1 1', '1 2 3'), /line 6: .* both \(1, 2\) and \(2, 1\)/],
    [market(GENERAL, '2 2 1', '1 1 3 4'), /line 3: .*"row column value"/],
    [market('matrix coordinate pattern general', '2 2 1', '1 1 3'), /line 3: .*"row column"/],
    [market(GENERAL, '2 2 1', '1 1.5 3'), /line 3: the column "1.5" is not a whole/],
    [market(GENERAL, '2 2 1', '1 1-3'), /line 3: /],
    [market(GENERAL, '2 2 1', '0 1 3'), /line 3: .*counts from 1/],
    [market(GENERAL, '2 2 1', '4294967297 1 3'), /line 3: .*outside 1 to 2/],
    [market(GENERAL, '2 2 1', '18446744073709551617 1 3'), /line 3: .*outside 1 to 2/],
    [market(GENERAL, '2 2 1', '1 1 3,5'), /line 3: .*decimal point/],
    [market(GENERAL, '2 2 1', `1 1 \x1b[2J${'x'.repeat(999)}`), /line 3: "\\u\{1b\}\[2Jx{36}…" is not/],
    [market(GENERAL, '2 2', '1 1 3'), /line 2: the size line should be "rows columns entries"/],
    [market(GENERAL, '9 9 2000000000', '1 1 3'), /line 2: 2000000000 entries are declared/],
    [market('matrix array pattern general', '1 1'), /line 1: .*cannot be a pattern/],
    [market('matrix constructor real general', '1 1'), /line 1: the banner's format/],
    [`2 2 1\n${CLEAN}`, /line 1: .*banner must come before/],
  ])('refuses case %#', async (content, message) => {
    expect(await failureOf(read(content))).toMatchObject({
      code: 'malformed-file',
      message: expect.stringMatching(message),
    })
  })

  it.each([
    ['too-large', market(GENERAL, '3000000000 3 0')],
    ['too-large', gzipSync(market('matrix array real general', '100000 100000', 1))],
    ['non-finite-input', market(GENERAL, '1 1 2', '1 1 1e308', '1 1 1e308')],
  ])('names the file in a %s error', async (code, content) => {
    expect(await failureOf(read(content))).toMatchObject({ code, message: expect.stringMatching(/input[,:] /) })
  })

  it.each([
    ['c04_A.mtx', /line 2: .*no banner/],
    ['c18_A.mtx', /line 2: .*AmgX/],
    ['c19_A.mtx', /line 1: .*Abaqus/],
  ])('says what %s is', (name, message) => expect(readMatrixFile(casePath(name))).rejects.toThrow(message))

  it('reads a vector from a row, a column or a vector object', async () => {
    for (const content of [
      market(GENERAL, '1 3 2', '1 3 5', '1 1 4'),
      market(GENERAL, '3 1 3', '3 1 2', '1 1 4', '3 1 3'),
      market('matrix array integer general', '1 3', 4, 0, 5),
      market('vector array real general', 3, 4, 0, 5),
    ]) {
      expect(await readVectorFile(fileOf(content), 3)).toEqual({ field: 'real', values: Float64Array.of(4, 0, 5) })
    }
  })

  it('refuses a vector of another shape', async () => {
    await expect(readVectorFile(fileOf(CLEAN), 2)).rejects.toMatchObject({ code: 'bad-vector' })
    expect(await failureOf(readVectorFile(casePath('c07_b.mtx'), 65))).toMatchObject({
      code: 'size-mismatch',
      message: expect.stringMatching(/c07_b.mtx.* 64 values.* 65/),
    })
  })

  it('gives the same matrix and line numbers wherever the chunks end', async () => {
    const index = fc.integer({ min: 1, max: 5 })
    const entry = fc.tuple(
      index,
      index,
      fc.double({ min: -1e300, max: 1e300, noNaN: true }),
      fc.constantFrom('', ' ', '%'),
    )
    const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 })
    await fc.assert(
      fc.asyncProperty(
        fc.array(entry),
        fc.constantFrom('\n', '\r\n', '\r'),
        sizes,
        async (entries, lineBreak, cuts) => {
          const lines = entries.flatMap(([row, column, value, extra]) => [`${row} ${column} ${value}`, ...extra])
          const clean = market(GENERAL, `5 5 ${entries.length}`, ...lines)
          const text = clean.replaceAll('\n', lineBreak)
          expect(await readMarketMatrix(sourceOf(text, cuts))).toEqual(await readMarketMatrix(sourceOf(clean)))
          await expect(readMarketMatrix(sourceOf(`${text}1 1 1`, cuts))).rejects.toThrow(`line ${lines.length + 3}:`)
        },
      ),
      { seed: 3, numRuns: 300 },
    )
  })

  it('gives a canonical matrix or a typed error for any damage', async () => {
    const original = market(SYMMETRIC, '4 4 5', '1 1 1.5', '3 1 -2e-3', '3 3 4', '4 2 1D2', '4 4 7')
    const edit = fc.tuple(fc.nat(original.length), fc.nat(2), fc.constantFrom('', ...'019 .-+e%,\n\r\0é'))
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
        const text = edits.reduce((old, [at, cut, put]) => old.slice(0, at) + put + old.slice(at + cut), original)
        const result = await failureOf(read(text))
        if (result instanceof Error) {
          expect(result.name).toBe('KrylovError')
          return
        }
        expect(result.rowPtr[result.rows]).toBe(result.values.length)
        expect(result.colIdx.every((column) => column >= 0 && column < result.cols)).toBe(true)
        expect(result.values.every(Number.isFinite)).toBe(true)
      }),
      { seed: 4, numRuns: 1000 },
    )
  })
})
