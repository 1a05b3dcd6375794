// The shortest decimal that reads back as a given double, after R. Giulietti, "The Schubfach way to render doubles".
import { highProduct, powerOfFive } from './words'

/** The power of ten that goes with the digits that `shortestDigits` returned last. */
export let shortestExponent: i32 = 0

/** For a positive, finite double. There are at most 17 digits, and they may end in zeros. */
export function shortestDigits(bits: u64): u64 {
  // The double is c × 2^q.
  const fraction = bits & ((u64(1) << 52) - 1)
  const biased = i32(bits >> 52)
  const c = biased === 0 ? fraction : fraction | (u64(1) << 52)
  const q = max(biased, 1) - 1075

  // Below a power of two the doubles lie closer. 10^k is the largest power of ten within the interval that rounds to
  // this one: the constants are log₁₀2 and log₁₀(4/3) times 2²², and log₂10 times 2¹⁹.
  const lopsided = fraction === 0 && biased > 1
  const k = (q * 1262611 - (lopsided ? 524031 : 0)) >> 22
  const shift = q + ((-k * 1741647) >> 19) + 1
  const power = powerOfFive(-k)

  // Four times the double and the ends of its interval, in units of 10^k. The ends belong to an even c.
  const middle = scaled(power, (4 * c) << shift)
  const lower = scaled(power, (4 * c - 2 + u64(lopsided)) << shift) + (c & 1)
  const upper = scaled(power, (4 * c + 2) << shift) - (c & 1)
  shortestExponent = k

  const below = middle >> 2
  const roundBelow = 10 * (below / 10)
  const roundBelowFits = lower <= 4 * roundBelow
  if (below >= 10 && roundBelowFits !== 4 * roundBelow + 40 <= upper)
    return roundBelowFits ? roundBelow : roundBelow + 10
  const belowFits = lower <= 4 * below
  if (belowFits !== 4 * below + 4 <= upper) return belowFits ? below : below + 1
  return below + u64(middle + (below & 1) > 4 * below + 2)
}

/** The product with a power that was rounded up, less its lower 128 bits, and made odd if it is not exact. */
function scaled(power: usize, factor: u64): u64 {
  const carried = highProduct(load<u64>(power, 8), factor)
  const low = load<u64>(power) * factor + carried
  return (highProduct(load<u64>(power), factor) + u64(low < carried)) | u64(low > 1)
}
