import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { Lines } from '../../src/formats/numbers/lines.js'
import { parseNumber } from '../../src/formats/numbers/parse.js'
import { printLines } from '../../src/formats/numbers/print.js'
import { Records } from '../../src/formats/numbers/records.js'
import { readRecords } from '../../src/formats/numbers/scanner.js'
import { sourceOf } from './helpers.js'

/** Reads a token a line. `handedBack` counts those that the kernel did not take. */
async function scan(tokens) {
  const lines = new Lines(sourceOf(tokens.join('\n')))
  const records = new Records('input', tokens.length, [], 1)
  let handedBack = 0
  const parse = (text) => {
    handedBack++
    return [parseNumber(text, lines)]
  }
  await readRecords(lines, records, { separator: ' ', decimalMark: '.', parse })
  return { values: records.values, handedBack }
}

async function expectSameAsNumber(candidates) {
  const tokens = candidates.filter((token) => Number.isFinite(Number(token)))
  const { values, handedBack } = await scan(tokens)
  expect(tokens.filter((token, at) => !Object.is(values[at], Number(token)))).toEqual([])
  return handedBack
}

const samples = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 2, numRuns, unbiased: true })
const mantissa = fc.bigInt(2n ** 52n, 2n ** 53n - 1n)
const digits = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...'0123456789'), minLength, maxLength, size: 'max' })

/** The exact point between mantissa × 2^exponent and the next double, as digits and a power of ten. */
function halfway(whole, exponent) {
  const odd = 2n * whole + 1n
  return exponent >= 1 ? [odd << BigInt(exponent - 1), 0] : [odd * 5n ** BigInt(1 - exponent), exponent - 1]
}

describe('rounding', () => {
  it('is right for doubles as programs print them, all in the kernel', async () => {
    const doubles = samples(fc.tuple(mantissa, fc.integer({ min: -1070, max: 970 }), fc.constantFrom(1, -1)), 20_000)
    const tokens = doubles.flatMap(([whole, exponent, sign]) => {
      const value = sign * Number(whole) * 2 ** exponent
      return [String(value), value.toExponential(16), value.toExponential(20), value.toPrecision(7)]
    })
    expect(await expectSameAsNumber(tokens)).toBe(0)
  })

  it('is right for any digits and exponent', async () => {
    const parts = fc.tuple(
      fc.constantFrom('', '-', '+'),
      digits(0, 24),
      digits(0, 24),
      fc.integer({ min: -360, max: 320 }),
    )
    const tokens = samples(parts, 20_000).flatMap(([sign, whole, fraction, exponent]) => [
      `${sign}${whole}.${fraction}e${exponent}`,
      `${sign}${whole}.${fraction}`,
      `${sign}${whole}0`,
    ])
    await expectSameAsNumber(tokens)
  })

  it.each([
    ['short enough for the kernel', -4, 11],
    ['of any length', -1074, 970],
  ])('is right at, just above and just below ties %s', async (_, min, max) => {
    const tokens = samples(fc.tuple(mantissa, fc.integer({ min, max })), 5000).flatMap(([whole, exponent]) => {
      const [tie, power] = halfway(whole, exponent)
      const cut = Math.max(0, String(tie).length - 19)
      const leading = tie / 10n ** BigInt(cut)
      return [
        ...[tie - 1n, tie, tie + 1n].map((near) => `${near}e${power}`),
        ...[leading, leading + 1n].map((near) => `${near}e${power + cut}`),
        `${tie}.${'0'.repeat(30)}1e${power}`,
      ]
    })
    await expectSameAsNumber(tokens)
  })

  it('is right for ties with a positive exponent', async () => {
    const tokens = samples(fc.tuple(mantissa, fc.integer({ min: 1, max: 23 })), 5000).map(
      ([whole, exponent]) => `${((2n * whole) / 5n ** BigInt(exponent)) | 1n}e${exponent}`,
    )
    await expectSameAsNumber(tokens)
  })

  it('is right at the ends of the range, and for very long tokens', async () => {
    const subnormals = samples(fc.bigInt(0n, 2n ** 52n), 300).map((whole) => halfway(whole, -1074).join('e'))
    const ends = ['5e-324', '2.4703282292062327e-324', '2.4703282292062328e-324', '2.2250738585072011e-308']
    ends.push('2.2250738585072014e-308', '1.7976931348623158e308', '-0', '-0.0e5', '0e999999999999', '-1e-999')
    const long = [
      `0.${'0'.repeat(5000)}123e5001`,
      `${'9'.repeat(5000)}e-5000`,
      `${'0'.repeat(99)}7`,
      '1e+0000000000002',
    ]
    await expectSameAsNumber([...subnormals, ...ends, ...long])
  })

  it("reads Fortran's exponents", async () => {
    const { values } = await scan(['1D5', '-2.5d-3', '2.5-105', '1.+100', '+.5Q1'])
    expect([...values]).toEqual([1e5, -2.5e-3, 2.5e-105, 1e100, 5])
  })

  it.each(['.', '-', '+-1', 'e5', '.e5', '1e', '1e+', '1.2.3', '0x10', '1_000', '1.0-2.0', '2024-001', '1.5f', '1,5'])(
    'takes no prefix of %s for a number',
    (token) => expect(scan([token])).rejects.toMatchObject({ code: 'malformed-file' }),
  )

  it.each(['NaN', '-nan(ind)', 'inf', '-Infinity', '1.#INF', '1e309', '1.7976931348623159e308', '1e4294967297'])(
    'refuses %s as not finite',
    (token) => expect(scan([token])).rejects.toMatchObject({ code: 'non-finite-input' }),
  )
})

describe('printing', () => {
  const printed = (indices, values, valueCount) => Buffer.from(printLines(indices, values, valueCount, ' ')).toString()

  function expectSameAsString(values) {
    const lines = printed([], Float64Array.from(values), 1).split('\n')
    expect(values.filter((value, at) => lines[at] !== String(value))).toEqual([])
  }

  it('gives the shortest digits for any bits', () => {
    const bits = BigUint64Array.from(samples(fc.bigInt(1n, 2n ** 64n - 1n), 100_000))
    expectSameAsString([...new Float64Array(bits.buffer)].filter(Number.isFinite))
  })

  it('gives them at and beside every power of two and of ten', () => {
    const twos = Array.from({ length: 2098 }, (_, at) => 2 ** (at - 1074))
    const tens = Array.from({ length: 632 }, (_, at) => Number(`1e${at - 323}`))
    const bits = new BigUint64Array(Float64Array.from([...twos, ...tens, Number.MAX_VALUE]).buffer)
    for (const step of [-1n, 0n, 1n, 2n]) {
      expectSameAsString([...new Float64Array(bits.map((word) => word + step).buffer)].filter(Number.isFinite))
    }
  })

  it('gives them for short decimals and whole numbers', () => {
    const parts = samples(fc.tuple(digits(1, 17), fc.integer({ min: -25, max: 22 })), 50_000)
    expectSameAsString(parts.map(([whole, exponent]) => Number(`${whole}e${exponent}`)))
  })

  it('counts indices from 1, and keeps the sign of zero', () => {
    const indices = [Int32Array.of(0, 99_999_999), Int32Array.of(99_999_998, 2 ** 31 - 3)]
    expect(printed(indices, Float64Array.of(-0, 0, 1 / 0, Number.NaN), 2)).toBe(
      '1 99999999 -0 0\n100000000 2147483646 inf nan\n',
    )
  })
})
