import { expect, it } from 'vitest'
import { Heap, spacing } from '../../src/backends/cpu/heap.js'
import { Scope } from '../../src/runtime/scope.js'

it('hands out again what was trimmed off, and all of a range once its scope is cleared', () => {
  const [heap, scope] = [new Heap(), new Scope()]
  const first = heap.allocate(scope, 1e6)
  heap.trim(first, 100)
  expect(heap.allocate(scope, 8)).toBe(first + spacing(100))
  expect(heap.bytesInUse).toBe(spacing(100) + spacing(8))
  scope.clear()
  expect(heap.bytesInUse).toBe(0)
})

it('keeps a range until the last scope that holds it is cleared', () => {
  const [heap, first, second] = [new Heap(), new Scope(), new Scope()]
  heap.hold(second, heap.allocate(first, 100))
  first.clear()
  expect(heap.bytesInUse).toBe(spacing(100))
  second.clear()
  expect(heap.bytesInUse).toBe(0)
})

it('knows its own arrays, from before it grew too, and no others', () => {
  const [heap, scope] = [new Heap(), new Scope()]
  const addresses = []
  const arrays = [8, 1e6].map((bytes) => {
    addresses.push(heap.allocate(scope, bytes))
    return heap.doubles(addresses.at(-1), 1)
  })
  expect(arrays.map((array) => heap.addressOf(array))).toEqual(addresses)
  expect(heap.addressOf(new Float64Array(1))).toBeUndefined()
  expect(new Heap().addressOf(arrays[0])).toBeUndefined()
})

it('says when it is full', () => {
  expect(() => new Heap().allocate(new Scope(), 2 ** 32)).toThrow('The cpu backend holds only 4 GiB.')
})
