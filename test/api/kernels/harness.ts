import { afterEach, beforeEach, describe, expect } from 'vitest'
import { VALUE_TYPES } from '../../../src/backends/handles.js'
import { openBackend } from '../../../src/index.js'
import { describeEachBackend } from '../../backends/targets.js'
import { fromValues, largest, minus, number, toValues } from '../../reference.js'
import { randomSource } from '../../samples.js'

/** Declares the same tests for every backend and value type. Each test has a backend of its own in `on.backend`. */
export function describeKernels(declare) {
  describeEachBackend(({ backend: name, threads }, device) => {
    describe.each(Object.keys(VALUE_TYPES))('in %s', (type) => {
      const { field, epsilon } = VALUE_TYPES[type]
      const on = {}
      beforeEach(async () => {
        on.backend = await openBackend(name, { threads })
      })
      afterEach(() => on.backend.close())

      const put = (x) => on.backend.adopt(type, toValues(x, field))
      const expectClose = (actual, expected, roundings = 8, size = largest(expected)) => {
        expect(actual.length).toBe(expected.length)
        expect(largest(actual.map((each, i) => minus(each, expected[i])))).toBeLessThanOrEqual(
          roundings * epsilon * size,
        )
      }
      declare({
        on,
        type,
        field,
        emulated: name === 'opencl' && device.kind === 'cpu',
        random: randomSource(7, field),
        put,
        /** An output, full of NaN so that any value that is read or left unwritten shows. */
        poisoned: (length) => put(Array.from({ length }, () => number(Number.NaN, Number.NaN))),
        expectNumber: (actual, expected, ...tolerance) =>
          expectClose([field === 'real' ? number(actual) : actual], [expected], ...tolerance),
        expectVector: async (vector, expected, ...tolerance) =>
          expectClose(fromValues(await vector.read(), field), expected, ...tolerance),
      })
    })
  })
}

export function expectRefusal(code, call) {
  return expect(Promise.resolve().then(call)).rejects.toMatchObject({ name: 'KrylovError', code })
}
