import { expect, it } from 'vitest'
import { formatBytes } from '../../src/runtime/units.js'

it.each([
  [0, '0 B'],
  [999, '999 B'],
  [999_499, '999 kB'],
  [999_500, '1 MB'],
  [2 ** 32, '4.29 GB'],
  [2e15, '2000 TB'],
])('writes %d bytes as %s', (bytes, text) => {
  expect(formatBytes(bytes)).toBe(text)
})
