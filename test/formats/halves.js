// Symmetric matrices, and the halves of them that programs save.
import { pack } from '../../src/formats/binary/pack.js'

/** Row, column and value, from 0, of a block tridiagonal matrix with whole blocks. */
export function blockEntries(size, blocks) {
  const all = [...Array(size * blocks).keys()]
  const blockOf = (index) => Math.floor(index / size)
  const valueAt = (i, j) => (i === j ? 4 * size : -1 / (2 + ((i + j) % 3) * 2))
  return all.flatMap((i) => all.filter((j) => Math.abs(blockOf(i) - blockOf(j)) < 2).map((j) => [i, j, valueAt(i, j)]))
}

export const halfOf = (entries, size, side) =>
  entries.filter(([i, j]) => (side === 'upper' ? 1 : -1) * (Math.floor(j / size) - Math.floor(i / size)) >= 0)

const indicesOf = (entries) => [...Array(1 + Math.max(...entries.map(([i]) => i))).keys()]

export const asTriplets = (entries) => entries.map(([i, j, ...parts]) => [i + 1, j + 1, ...parts].join(' ')).join('\n')

export function asTable(entries, rowEnd = '\n') {
  const all = indicesOf(entries)
  const table = all.map(() => all.map(() => 0))
  for (const [i, j, value] of entries) table[i][j] = value
  return table.map((row) => row.join(' ')).join(rowEnd)
}

export function asPetsc(entries, type = 'f8') {
  const lengths = indicesOf(entries).map((row) => entries.filter(([i]) => i === row).length)
  const header = [1211216, lengths.length, lengths.length, entries.length]
  const values = entries.flatMap((entry) => entry.slice(2))
  return pack('big', ['i4', ...header, ...lengths, ...entries.map(([, j]) => j)], [type, ...values])
}
