import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest'
import { VALUE_TYPES } from '../../src/backends/handles.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { Scope } from '../../src/runtime/scope.js'
import { widthOf } from '../../src/sparse/types.js'
import { fromValues, largest, minus, number, toCsr, toValues } from '../reference.js'
import { describeEachBackend } from './targets.js'

/** Declares the same tests for every backend and each of `types`, with helpers that move reference values to and fro. */
export function describeConformance(declare, types = Object.keys(VALUE_TYPES)) {
  describeEachBackend(({ threads }, device) => {
    describe.each(types)('in %s', (type) => {
      const { field, epsilon } = VALUE_TYPES[type]
      const backend = device.open(threads)
      const scope = new Scope()
      const pacer = new Pacer()
      beforeAll(async () => {
        await backend.load(type)
        // Workers are otherwise started only by long solves.
        await backend.machine?.pool.startWorkers(threads)
      })
      afterEach(() => scope.clear())
      afterAll(() => backend.close())

      const write = (x, vector) => {
        backend.write(toValues(x, field), vector)
        return vector
      }
      const put = (x) => write(x, backend.vector(scope, { length: x.length, type }))
      const get = async (vector) => {
        const values = new Float64Array(widthOf(field) * vector.space.length)
        await backend.read(vector, values)
        return fromValues(values, field)
      }
      const getScalars = async (first, count = 1) => fromValues(await backend.readScalars(first, count), 'complex')
      /** Only a dot product can put an imaginary part into a scalar. */
      const putScalars = (values) => {
        const first = backend.scalars(scope, values.length)
        const one = put([number(1)])
        values.forEach((value, index) => {
          backend.dot(one, put([value]), { slot: first.slot + index })
        })
        return first
      }
      declare({
        backend,
        scope,
        pacer,
        type,
        field,
        write,
        put,
        get,
        putScalars,
        getScalars,
        /** An output, full of NaN so that any entry left unwritten shows. */
        poisoned: (length) => put(Array.from({ length }, () => number(Number.NaN, Number.NaN))),
        stage: async (A, { hermitian = false, scale = 1, cols } = {}) => ({
          staged: await backend.stage(scope, toCsr(A, field, cols), pacer),
          scale,
          hermitian,
        }),
        /** Within `roundings` of the precision, relative to `size`. */
        expectClose(actual, expected, roundings = 8, size = largest(expected)) {
          expect(actual.length).toBe(expected.length)
          const error = largest(actual.map((each, i) => minus(each, expected[i])))
          expect(error).toBeLessThanOrEqual(roundings * epsilon * size)
        },
      })
    })
  })
}
