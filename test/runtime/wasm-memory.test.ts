import { expect, it } from 'vitest'
import { spacing } from '../../src/backends/cpu/heap.js'
import { Scope } from '../../src/runtime/scope.js'

it('hands out again what was trimmed off, and all of a range once its scope is cleared', () => {
  const [memory, scope] = [new WasmMemory('A test'), new Scope()]
  const first = memory.allocate(scope, 1e6)
  memory.trim(first, 100)
  expect(memory.allocate(scope, 8)).toBe(first + spacing(100))
  expect(memory.bytesInUse).toBe(spacing(100) + spacing(8))
  scope.clear()
  expect(memory.bytesInUse).toBe(0)
})

it('knows its own arrays, from before it grew too, and no others', () => {
  const [memory, scope] = [new WasmMemory('A test'), new Scope()]
  const addresses = []
  const arrays = [8, 1e6].map((bytes) => {
    addresses.push(memory.allocate(scope, bytes))
    return memory.doubles(addresses.at(-1), 1)
  })
  expect(arrays.map((array) => memory.addressOf(array))).toEqual(addresses)
  expect(memory.addressOf(new Float64Array(1))).toBeUndefined()
  expect(new WasmMemory('Another').addressOf(arrays[0])).toBeUndefined()
})

it('names its owner when it is full', () => {
  expect(() => new WasmMemory('A test').allocate(new Scope(), 2 ** 32)).toThrow('A test holds only 4 GiB.')
})
