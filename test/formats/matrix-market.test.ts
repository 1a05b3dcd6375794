import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { casePath, failureOf, market, readMatrixFile, readVector, scratch, spelled } from './helpers.js'

const { fileOf } = scratch()
const GENERAL = 'matrix coordinate real general'
const SYMMETRIC = 'matrix coordinate real symmetric'
const CLEAN = market(GENERAL, '% note', '2 3 3', '1 1 1.5', '2 3 -2e-3', '1 2 4')
const read = (content) => readMatrixFile(fileOf(content))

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
    expect(spelled(await read(content))).toBe('1.5 4 0; 0 0 -0.002')
  })

  it.each([
    ['an upper triangle', market(SYMMETRIC, '2 2 2', '1 2 3', '2 2 1'), '0 3; 3 1'],
    ['two triangles that share no position', market(SYMMETRIC, '3 3 2', '1 2 3', '3 1 4'), '0 3 4; 3 0 0; 4 0 0'],
    ['repeats in one triangle', market(SYMMETRIC, '2 2 2', '2 1 3', '2 1 4'), '0 7; 7 0'],
    ['a skew array', market('matrix array real skew-symmetric', '3 3', 1, 2, 3), '0 -1 -2; 1 0 -3; 2 3 0'],
  ])('mirrors %s', async (_, content, expected) => {
    expect(spelled(await read(content))).toBe(expected)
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
    ['too-large', market(GENERAL, '3 3000000000 0')],
    ['too-large', market(GENERAL, '100000000 100000000 1', '1 1 1')],
    ['non-finite-input', market(GENERAL, '1 1 2', '1 1 1e308', '1 1 1e308')],
  ])('names the file in a %s error', async (code, content) => {
    expect(await failureOf(read(content))).toMatchObject({ code, message: expect.stringMatching(/input[,:] /) })
  })

  it.each([
    ['c04_A.mtx', /line 2: .*no banner/],
    ['c19_A.mtx', /line 1: .*Abaqus/],
  ])('says what %s is', (name, message) => expect(readMatrixFile(casePath(name))).rejects.toThrow(message))

  it('reads a vector from a row, a column or a vector object', async () => {
    for (const content of [
      market(GENERAL, '1 3 2', '1 3 5', '1 1 4'),
      market(GENERAL, '3 1 3', '3 1 2', '1 1 4', '3 1 3'),
      market('matrix array integer general', '1 3', 4, 0, 5),
      market('vector array real general', 3, 4, 0, 5),
    ]) {
      expect(await readVector(fileOf(content), 3)).toEqual({ field: 'real', values: Float64Array.of(4, 0, 5) })
    }
  })

  it('refuses a vector of another shape', async () => {
    await expect(readVector(fileOf(CLEAN), 3)).rejects.toThrow('2 × 3, but the system needs 3')
    await expect(readVector(fileOf(market(GENERAL, '9000 9000 0')), 9000)).rejects.toMatchObject({ code: 'bad-vector' })
    expect(await failureOf(readVector(casePath('c07_b.mtx'), 65))).toMatchObject({
      code: 'size-mismatch',
      message: expect.stringMatching(/c07_b.mtx.* 64 values.* 65/),
    })
  })

  it('takes a symmetric file with both triangles as it stands, when told to', async () => {
    const path = fileOf(market(SYMMETRIC, '2 2 3', '2 1 3', '1 1 1', '1 2 3'))
    await expect(readMatrixFile(path)).rejects.toThrow('--symmetry general')
    expect(spelled(await readMatrixFile(path, { symmetry: 'general' }))).toBe('1 3; 3 0')
  })

  // Long enough for workers to join, with odd lines that fall anywhere in the threads' shares.
  it.each([
    [1, '\n'],
    [2, '\r\n'],
    [3, '\r'],
    [16, '\r\n'],
  ])('gives the same matrix and line numbers on %i threads with %j', async (threads, lineBreak) => {
    const values = new Float64Array(400_000).map((_, at) => Math.tan(at))
    const lines = [...values].flatMap((value, at) => {
      const entry = `${(at >> 2) + 1} ${(at & 3) + 1} ${value}`
      return at % 50_021 === 7 ? ['% odd', '', `+${entry}`] : entry
    })
    const text = market(GENERAL, `100000 4 ${values.length}`, lines.join('\n')).replaceAll('\n', lineBreak)
    const matrix = await readMatrixFile(fileOf(text), { threads })
    expect(matrix.values.every((value, at) => value === values[at] && matrix.colIdx[at] === (at & 3))).toBe(true)
    expect(matrix.rowPtr.every((start, row) => start === 4 * row)).toBe(true)
    await expect(readMatrixFile(fileOf(`${text}1 1 1`), { threads })).rejects.toThrow(`line ${lines.length + 3}: `)
    const line = lines.findIndex((entry) => entry.startsWith('90000 2 ')) + 3
    const damaged = fileOf(text.replace(`${lineBreak}90000 2 `, `${lineBreak}90000 5 `))
    await expect(readMatrixFile(damaged, { threads })).rejects.toThrow(`line ${line}: the column "5"`)
  })

  it('counts a CRLF once where a buffer ends between its two bytes', async () => {
    for (const padding of ['', ' ', '  ']) {
      const text = `${market('matrix array real general', `40000 1${padding}`)}${'1\r\n'.repeat(39_999)}x`
      await expect(read(text)).rejects.toThrow('line 40002: ')
    }
  })
})
