import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Arena } from '../../src/runtime/arena.js'
import { Scope } from '../../src/runtime/scope.js'

it('hands out the lowest free range that fits, or nothing', () => {
  const steps = fc.array(fc.record({ scope: fc.nat(3), size: fc.nat(12) }), { minLength: 40 })
  const property = fc.property(steps, (list) => {
    const arena = new Arena(8, 48)
    const scopes = Array.from({ length: 4 }, () => new Scope())
    // A character for each address: its scope's number, or a space if it is free.
    let map = '#'.repeat(8).padEnd(48)
    for (const { scope, size } of list) {
      if (size === 0) {
        scopes[scope].clear()
        map = map.replaceAll(String(scope), ' ')
        continue
      }
      expect(arena.take(scopes[scope], size) ?? -1).toBe(map.indexOf(' '.repeat(size)))
      map = map.replace(' '.repeat(size), String(scope).repeat(size))
    }
  })
  fc.assert(property, { seed: 1 })
})
