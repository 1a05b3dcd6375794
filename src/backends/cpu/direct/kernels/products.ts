// C −= ABᵀ, where nearly all of a factorization's time goes. Goto and van de Geijn, Anatomy of high-performance matrix
// multiplication, ACM TOMS 34 (2008). Complex products are real ones of twice the depth: Van Zee, Implementing
// high-performance complex matrix multiplication via the 1m method, SIAM J. Sci. Comput. 42 (2020).
import { SLIVER_BYTES } from './layout'
import { packedRoom } from './plan'
import {
  COLUMN,
  COMPLEX,
  imaginaryPart,
  multiply,
  multiplyAdd,
  PARTS,
  REAL,
  ROWS,
  rowAt,
  splat,
  subtract,
  subtractFrom,
  VALUE,
} from './slivers'

/** The columns of C that are held in registers. */
const GROUP = 4

/**
 * Readies B for `subtractProduct`: `rows` of `depth` columns, conjugated if asked, each times its value in `factors`, or
 * without those times −1. A complex sliver becomes two, which give the real and the imaginary parts of a product.
 */
export function pack(B: usize, rows: i32, depth: i32, factors: usize, conjugated: bool): void {
  const sliver = COLUMN * depth
  const sign: f64 = COMPLEX && conjugated ? -1 : 1
  for (let row = 0, from = B, to = packedRoom; row < rows; row += ROWS, to += COMPLEX ? sliver : 0) {
    for (let t = 0; t < depth; t++, from += COLUMN, to += COLUMN) {
      const factor = factors ? loadValue(factors + VALUE * t) : fromReal(-1)
      packHalf(from, to, sliver, factor, sign)
      packHalf(from + 16, to + 16, sliver, factor, sign)
    }
  }
}

function packHalf(from: usize, to: usize, sliver: usize, factor: Value, sign: f64): void {
  const x = splat(realPart(factor))
  if (!COMPLEX) {
    v128.store(to, multiply(v128.load(from), x))
    return
  }
  const y = splat(imaginaryPart(factor))
  const u = v128.load(from)
  const v = multiply(v128.load(from, SLIVER_BYTES), splat(sign))
  const real = subtract(multiply(u, x), multiply(v, y))
  const imaginary = multiplyAdd(u, y, multiply(v, x))
  v128.store(to, real)
  v128.store(to, subtract(splat(0), imaginary), SLIVER_BYTES)
  v128.store(to + sliver, imaginary)
  v128.store(to + sliver, real, SLIVER_BYTES)
}

/** C −= ABᵀ for one sliver of C and of A, in C's first `width` columns. B is what `pack` last packed. */
export function subtractProduct(A: usize, depth: i32, C: usize, width: i32): void {
  const end = A + COLUMN * depth
  for (let step = 0; step < PARTS * ((width + GROUP - 1) / GROUP); step++) {
    const column = GROUP * (step / PARTS)
    const part = step % PARTS
    // Eight sums and their six operands fill the registers that WebAssembly has on x86.
    let top0 = splat(0)
    let top1 = top0
    let top2 = top0
    let top3 = top0
    let bottom0 = top0
    let bottom1 = top0
    let bottom2 = top0
    let bottom3 = top0
    let a = A
    let b = packedRoom + rowAt(column, PARTS * depth) + COLUMN * depth * part
    do {
      const top = v128.load(a)
      const bottom = v128.load(a, 16)
      const b0 = SINGLE ? v128.load32_splat(b) : v128.load64_splat(b)
      const b1 = SINGLE ? v128.load32_splat(b, REAL) : v128.load64_splat(b, REAL)
      const b2 = SINGLE ? v128.load32_splat(b, 2 * REAL) : v128.load64_splat(b, 2 * REAL)
      const b3 = SINGLE ? v128.load32_splat(b, 3 * REAL) : v128.load64_splat(b, 3 * REAL)
      top0 = multiplyAdd(top, b0, top0)
      bottom0 = multiplyAdd(bottom, b0, bottom0)
      top1 = multiplyAdd(top, b1, top1)
      bottom1 = multiplyAdd(bottom, b1, bottom1)
      top2 = multiplyAdd(top, b2, top2)
      bottom2 = multiplyAdd(bottom, b2, bottom2)
      top3 = multiplyAdd(top, b3, top3)
      bottom3 = multiplyAdd(bottom, b3, bottom3)
      a += SLIVER_BYTES
      b += SLIVER_BYTES
    } while (a !== end)
    const c = C + COLUMN * column + SLIVER_BYTES * part
    subtractFrom(c, top0, bottom0)
    if (column + 1 < width) subtractFrom(c + COLUMN, top1, bottom1)
    if (column + 2 < width) subtractFrom(c + 2 * COLUMN, top2, bottom2)
    if (column + 3 < width) subtractFrom(c + 3 * COLUMN, top3, bottom3)
  }
}
