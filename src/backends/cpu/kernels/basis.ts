// Gram-Schmidt's two passes over a basis V, whose columns lie `stride` bytes apart. Each goes through a block of rows
// four columns at a time, so that V is read once and the other vectors stay in the cache. A last group of fewer than
// four repeats its final column, and the repeats count for nothing.
import { leaveShare, PACK_BYTES, SCALAR_BYTES } from './memory'
import { addProduct, coefficient, totalSquares } from './vectors'

const BLOCK_BYTES: usize = 1 << 17

function columnOf(V: usize, stride: usize, count: usize, index: usize): usize {
  return V + stride * min(index, count - 1)
}

function addToShares(shares: usize, count: usize, index: usize, withW: v128, withV: v128): void {
  if (index >= count) return
  const h = shares + SCALAR_BYTES * index
  const gram = h + SCALAR_BYTES * count
  v128.store(h, f64x2.add(v128.load(h), asScalar(packSum(withW))))
  v128.store(gram, f64x2.add(v128.load(gram), asScalar(packSum(withV))))
}

/** Leaves the part's shares of Vᴴw, and after them those of Vᴴv for V's last column v. */
export function multiDot(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  V: usize,
  stride: usize,
  count: usize,
  w: usize,
): void {
  for (let index: usize = 0; index < 2 * count; index++) leaveShare(shares, part, 2 * count, index, f64x2(0, 0))
  const own = shares + SCALAR_BYTES * part * 2 * count
  const v = V + stride * (count - 1)

  for (let block = begin * PACK_BYTES; block < end * PACK_BYTES; block += BLOCK_BYTES) {
    const blockEnd = min(block + BLOCK_BYTES, end * PACK_BYTES)
    for (let first: usize = 0; first < count; first += 4) {
      const a = columnOf(V, stride, count, first)
      const b = columnOf(V, stride, count, first + 1)
      const c = columnOf(V, stride, count, first + 2)
      const d = columnOf(V, stride, count, first + 3)
      let aw = f64x2(0, 0)
      let av = aw
      let bw = aw
      let bv = aw
      let cw = aw
      let cv = aw
      let dw = aw
      let dv = aw
      for (let at = block; at < blockEnd; at += PACK_BYTES) {
        const wPack = loadPack(w + at)
        const vPack = loadPack(v + at)
        let column = packConjugate(loadPack(a + at))
        aw = addProduct(aw, wPack, column)
        av = addProduct(av, vPack, column)
        column = packConjugate(loadPack(b + at))
        bw = addProduct(bw, wPack, column)
        bv = addProduct(bv, vPack, column)
        column = packConjugate(loadPack(c + at))
        cw = addProduct(cw, wPack, column)
        cv = addProduct(cv, vPack, column)
        column = packConjugate(loadPack(d + at))
        dw = addProduct(dw, wPack, column)
        dv = addProduct(dv, vPack, column)
      }
      addToShares(own, count, first, aw, av)
      addToShares(own, count, first + 1, bw, bv)
      addToShares(own, count, first + 2, cw, cv)
      addToShares(own, count, first + 3, dw, dv)
    }
  }
}

function weightOf(sign: f64, h: usize, count: usize, index: usize): v128 {
  return index < count ? coefficient(sign, h + SCALAR_BYTES * index) : f64x2(0, 0)
}

/** w += sign·Vh, summing ‖w‖². It takes the blocks from the last, which `multiDot` has left in the cache. */
export function multiAxpy(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  sign: f64,
  V: usize,
  stride: usize,
  count: usize,
  h: usize,
  w: usize,
): void {
  let total = f64x2(0, 0)
  for (let block = end * PACK_BYTES; block > begin * PACK_BYTES; ) {
    const blockEnd = block
    block -= min(BLOCK_BYTES, block - begin * PACK_BYTES)
    let squares = f64x2(0, 0)
    for (let first: usize = 0; first < count; first += 4) {
      const a = columnOf(V, stride, count, first)
      const b = columnOf(V, stride, count, first + 1)
      const c = columnOf(V, stride, count, first + 2)
      const d = columnOf(V, stride, count, first + 3)
      const aWeight = weightOf(sign, h, count, first)
      const bWeight = weightOf(sign, h, count, first + 1)
      const cWeight = weightOf(sign, h, count, first + 2)
      const dWeight = weightOf(sign, h, count, first + 3)
      squares = f64x2(0, 0) // Only the last group's are those of the finished block.
      for (let at = block; at < blockEnd; at += PACK_BYTES) {
        let sum = addProduct(loadPack(w + at), aWeight, loadPack(a + at))
        sum = addProduct(sum, bWeight, loadPack(b + at))
        sum = addProduct(sum, cWeight, loadPack(c + at))
        sum = addProduct(sum, dWeight, loadPack(d + at))
        storePack(w + at, sum)
        squares = f64x2.add(squares, f64x2.mul(sum, sum))
      }
    }
    total = f64x2.add(total, squares)
  }
  leaveShare(shares, part, 1, 0, totalSquares(total))
}
