import { stripVTControlCharacters } from 'node:util'
import { expect, test } from 'vitest'
import { linearAxis, logAxis } from '../../src/output/axes.js'
import { printChart } from '../../src/output/chart.js'
import { printTable } from '../../src/output/table.js'
import { Curve } from '../../src/report/curve.js'
import { folderWith, INDEFINITE } from '../commands/folder.js'
import { krylov, krylovJson } from '../commands/run.js'

function curveOf(residuals, target = 1e-8) {
  const curve = new Curve()
  for (const [iteration, relativeResidual] of residuals.entries())
    curve.add({ iteration, relativeResidual, norm: 'plain', target })
  return curve
}

/** The lines that `print` writes to a terminal of this width. */
function shown(columns, print) {
  let text = ''
  print({ isTTY: true, columns, write: (more) => (text += more) })
  return stripVTControlCharacters(text).trimEnd().split('\n')
}

test('axes have round ticks and cover their values', () => {
  expect(linearAxis(177, 6).ticks).toEqual([0, 50, 100, 150])
  expect(linearAxis(2, 6).ticks).toEqual([0, 1, 2])
  const axis = logAxis([1.0000001, 0, 3e-10, Number.NaN], 5)
  expect(axis.ticks).toEqual([1, 1e-2, 1e-4, 1e-6, 1e-8, 1e-10])
  expect([1, 1e-5, 0].map(axis.at)).toEqual([1, 0.5, 0])
})

test('a long curve is thinned, and keeps both its ends', () => {
  const { points } = curveOf(Array.from({ length: 100_000 }, (_, k) => 1 / (k + 1)))
  expect(points.length).toBeLessThan(1100)
  expect([points[0], points.at(-1)]).toEqual([
    [0, 1],
    [99_999, 1e-5],
  ])
})

test('a steady fall is drawn from corner to corner, through the rows that its labels name', () => {
  const lines = shown(80, (stream) =>
    printChart(curveOf(Array.from({ length: 81 }, (_, k) => 10 ** (-k / 10))), stream),
  )
  const columnOf = (label) => lines.find((line) => line.includes(`${label} ┤`)).search(/[\u2801-\u28ff]/)
  expect(columnOf(' 1')).toBe(8)
  expect(Math.abs(columnOf('1e-4') - lines.at(-1).indexOf('40'))).toBeLessThan(4)
  expect(lines.at(-3)).toMatch(/^ {2}1e-8 ┤╌+[\u2801-\u28ff]+$/)
})

test.each([
  [[1, 0]],
  [[1, 1e300, Number.POSITIVE_INFINITY, Number.NaN]],
  [[1, 5e-324]],
  [[0, 0]],
  [Array(20_000).fill(1)],
])('an odd history still fits the terminal (%#)', (residuals) => {
  for (const columns of [40, 80]) {
    const lines = shown(columns, (stream) => printChart(curveOf(residuals, 0), stream))
    expect(lines.join('')).toMatch(/[\u2801-\u28ff]/)
    expect(lines.join('')).not.toMatch(/NaN|Infinity/)
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(columns)
  }
})

test('a table gives up columns to fit', () => {
  const layout = { headings: ['name', 'first', 'second'], textColumns: 1, expendable: ['first', 'second'] }
  const print = (stream) => printTable(layout, [{ cells: ['a', '1', '2'] }], stream)
  expect(shown(19, print)).toEqual(['name  first  second', 'a         1       2'])
  expect(shown(18, print)).toEqual(['name  second', 'a          2'])
})

test("a solve's page shows each attempt, the pattern and the command, and --plot leaves JSON alone", async () => {
  const { cwd, read } = folderWith({ 'a.mtx': INDEFINITE, 'b.txt': '1\n2\n' })
  const { json, stderr } = await krylovJson(
    ['solve', 'a.mtx', 'b.txt', '--precond', 'none', '--plot', '--report', 'a.html'],
    { cwd },
  )
  expect(json.attempts).toHaveLength(2)
  expect(stderr).toContain('relative residual by iteration')
  const page = read('a.html')
  for (const part of [
    '<title>cg + none',
    '<title>gmres + none',
    'indefinite',
    'd="M0 0h2v1H0zM0 1h2v1H0z"',
    'krylov solve a.mtx b.txt --precond none',
  ])
    expect(page).toContain(part)
  expect(page).not.toMatch(/NaN|undefined/)
})

test('a page is written when there is nothing to draw, and never over an input', async () => {
  const { cwd, read } = folderWith({ 'a.mtx': INDEFINITE, 'zero.txt': '0\n0\n' })
  expect((await krylov(['solve', 'a.mtx', 'zero.txt', '--plot', '--report', 'a.html'], { cwd })).exit).toBe(0)
  expect(read('a.html')).toContain('Converged')
  expect(read('a.html')).not.toMatch(/NaN|undefined|Infinity/)
  expect((await krylov(['solve', 'a.mtx', '--report', 'a.mtx'], { cwd })).exit).toBe(2)
  expect(read('a.mtx')).toBe(INDEFINITE)
})

test('a note too long for its line goes below it, once', () => {
  const note = 'The backend is not available on this machine.'
  const rows = [{ cells: ['a'], note: 'short' }, ...['b', 'c'].map((name) => ({ cells: [name], note }))]
  expect(shown(30, (stream) => printTable({ headings: ['method', 'time'], textColumns: 1 }, rows, stream))).toEqual([
    'method  time',
    'a       short',
    'b',
    '  The backend is not available',
    '  on this machine.',
    'c       likewise',
  ])
})
