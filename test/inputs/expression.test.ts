import { expect, it } from 'vitest'
import { evaluateRhs } from '../../src/inputs/expression.js'
import { Pacer } from '../../src/runtime/pacer.js'

const evaluate = (expression) => evaluateRhs(expression, 3, new Pacer())

it.each([
  ['2', 'real', [2, 2, 2]],
  ['k*(n - k)^2', 'real', [4, 2, 0]],
  ['cos(pi k / n)', 'real', [0.5, -0.5, -1]],
  ['k == n', 'real', [0, 0, 1]],
  ['1 < k < n ? 5 : k mod 2', 'real', [1, 5, 1]],
  ['i^2 k', 'real', [-1, -2, -3]],
  ['sqrt(2 - k)', 'complex', [1, 0, 0, 0, 0, 1]],
])('evaluates %s', async (expression, field, expected) => {
  const b = await evaluate(expression)
  expect([b.field, [...b.values]]).toEqual([field, expected.map((value) => expect.closeTo(value, 14))])
})

it.each([
  ['import(1)', /import is not a known function/],
  ['evaluate(k)', /evaluate is not a known function/],
  ['random()', /random is not a known function/],
  ['2 cm', /cm is not a known name/],
  ['k(n - k)', /a product is written k\*\(/],
  ['sin k', /sin needs parentheses/],
  ['k**2', /written with \^/],
  ['(k', /Parenthesis \) expected/],
  ['sin()', /at k = 1: Too few arguments/],
  ...['', 'f(x) = x', 'k = 1', '1; 2', '[1, 2, 3]', '1:n', '"1"', 'k.re', 'k.toFixed()', '{}', 'null'].map((text) => [
    text,
    /only arithmetic/,
  ]),
])('refuses %j', (expression, message) =>
  expect(evaluate(expression)).rejects.toMatchObject({ code: 'bad-option', message: expect.stringMatching(message) }),
)

it.each(['1/(k - 2)', '0/(k - 2)', 'i/(k - 2)'])('names the row where %s is not finite', (expression) =>
  expect(evaluate(expression)).rejects.toMatchObject({
    code: 'non-finite-input',
    message: expect.stringContaining('at k = 2.'),
  }),
)
