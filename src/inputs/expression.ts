// `--rhs-expr`. This file is imported only when it is needed: mathjs takes half a second to load.
import {
  type EvalFunction,
  isComplex,
  isConstantNode,
  isFunctionNode,
  isSymbolNode,
  type MathNode,
  parse,
} from 'mathjs'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import type { HostVector } from '../sparse/types.js'

const NODES = ['OperatorNode', 'ParenthesisNode', 'ConditionalNode', 'RelationalNode']
const SYMBOLS = ['k', 'n', 'i', 'e', 'E', 'pi', 'PI', 'tau', 'phi']
const FUNCTIONS = `abs sign sqrt cbrt square cube pow nthRoot hypot exp expm1 log log2 log10 log1p
  sin cos tan sec csc cot asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf gamma factorial
  floor ceil round fix mod min max re im arg conj complex`.split(/\s+/)

function subjectOf(expression: string): string {
  return `--rhs-expr ${JSON.stringify(expression)}`
}

/** Refuses all but arithmetic. */
export function compileRhs(expression: string): EvalFunction {
  try {
    if (expression.includes('**')) throw new Error('a power is written with ^, as in k^2')
    const tree = parse(expression)
    tree.traverse((node, path) => requireArithmetic(node, path))
    return tree.compile()
  } catch (error) {
    throw new KrylovError('bad-option', `${subjectOf(expression)}: ${(error as Error).message}.`)
  }
}

/** b with the expression's value at k = 1, …, n, or only in the rows of a range. It is complex if any of those is. */
export async function evaluateRhs(
  expression: string,
  n: number,
  pacer: Pacer,
  [first, last] = [0, n],
): Promise<HostVector> {
  const subject = subjectOf(expression)
  const compiled = compileRhs(expression)
  const scope = new Map([['n', n]])
  const valueAt = (k: number): unknown => {
    try {
      return compiled.evaluate(scope.set('k', k))
    } catch (error) {
      throw new KrylovError('bad-option', `${subject} at k = ${k}: ${(error as Error).message}.`)
    }
  }

  const values = new Float64Array(2 * (last - first))
  await pacer.inSlices(last - first, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const k = first + row + 1
      const value = valueAt(k)
      const [re, im] = isComplex(value) ? [value.re, value.im] : [Number(value), 0]
      if (!Number.isFinite(re) || !Number.isFinite(im)) {
        throw new KrylovError('non-finite-input', `${subject} is ${String(value)} at k = ${k}.`)
      }
      values[2 * row] = re
      values[2 * row + 1] = im
    }
  })
  if (values.some((part, index) => index % 2 === 1 && part !== 0)) return { field: 'complex', values }
  return { field: 'real', values: Float64Array.from({ length: last - first }, (_, row) => values[2 * row]) }
}

function requireArithmetic(node: MathNode, path: string | null): void {
  if (isSymbolNode(node)) {
    const { name } = node
    const [kind, allowed] = path === 'fn' ? ['function', FUNCTIONS] : ['name', SYMBOLS]
    if (allowed.includes(name)) return
    if (SYMBOLS.includes(name)) throw new Error(`${name} is not a function; a product is written ${name}*(...)`)
    if (FUNCTIONS.includes(name)) throw new Error(`${name} needs parentheses, as in ${name}(k)`)
    throw new Error(`${name} is not a known ${kind}; there are ${allowed.join(', ')}`)
  } else if (isFunctionNode(node)) {
    requireArithmetic(node.fn, 'fn')
  } else if (!NODES.includes(node.type) && !(isConstantNode(node) && typeof node.value === 'number')) {
    throw new Error('only arithmetic on numbers, k (the row, from 1) and n is allowed')
  }
}
