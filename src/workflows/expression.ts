// `--rhs-expr`. This file is imported only when it is needed: mathjs takes half a second to load.
import { isComplex, isConstantNode, isFunctionNode, isSymbolNode, type MathNode, parse } from 'mathjs'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import type { HostVector } from '../sparse/types.js'

const NODES = ['OperatorNode', 'ParenthesisNode', 'ConditionalNode', 'RelationalNode']
const SYMBOLS = ['k', 'n', 'i', 'e', 'E', 'pi', 'PI', 'tau', 'phi']
const FUNCTIONS = `abs sign sqrt cbrt square cube pow nthRoot hypot exp expm1 log log2 log10 log1p
  sin cos tan sec csc cot asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf gamma factorial
  floor ceil round fix mod min max re im arg conj complex`.split(/\s+/)

/** b with the expression's value at k = 1, …, n. It is complex if any of those is. */
export async function evaluateRhs(expression: string, n: number, pacer: Pacer): Promise<HostVector> {
  const subject = `--rhs-expr ${JSON.stringify(expression)}`
  const attempt = <Result>(where: string, action: () => Result): Result => {
    try {
      return action()
    } catch (error) {
      throw new KrylovError('bad-option', `${subject}${where}: ${(error as Error).message}.`)
    }
  }
  const compiled = attempt('', () => {
    const tree = parse(expression)
    tree.traverse((node, path) => requireArithmetic(node, path))
    return tree.compile()
  })

  const values = new Float64Array(2 * n)
  const scope = new Map([['n', n]])
  await pacer.inSlices(n, (begin, end) => {
    for (let k = begin + 1; k <= end; k++) {
      const value: unknown = attempt(` at k = ${k}`, () => compiled.evaluate(scope.set('k', k)))
      const [re, im] = isComplex(value) ? [value.re, value.im] : [Number(value), 0]
      if (!Number.isFinite(re) || !Number.isFinite(im)) {
        throw new KrylovError('non-finite-input', `${subject} is ${String(value)} at k = ${k}.`)
      }
      values[2 * k - 2] = re
      values[2 * k - 1] = im
    }
  })
  if (values.some((part, index) => index % 2 === 1 && part !== 0)) return { field: 'complex', values }
  return { field: 'real', values: Float64Array.from({ length: n }, (_, row) => values[2 * row]) }
}

function requireArithmetic(node: MathNode, path: string | null): void {
  if (isSymbolNode(node)) {
    const [kind, allowed] = path === 'fn' ? ['function', FUNCTIONS] : ['name', SYMBOLS]
    if (!allowed.includes(node.name))
      throw new Error(`${node.name} is not a known ${kind}; there are ${allowed.join(', ')}`)
  } else if (isFunctionNode(node)) {
    requireArithmetic(node.fn, 'fn')
  } else if (!NODES.includes(node.type) && !(isConstantNode(node) && typeof node.value === 'number')) {
    throw new Error('only arithmetic on numbers, k (the row, from 1) and n is allowed')
  }
}
