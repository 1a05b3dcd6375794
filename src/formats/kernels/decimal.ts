// Decimal to binary with correct rounding, after D. Lemire, "Number Parsing at a Gigabyte per Second" (2021).
// N. Mushtak and D. Lemire, "Fast Number Parsing Without Fallback" (2023), prove that 128 bits always suffice.
import { LARGEST_EXPONENT, SMALLEST_EXPONENT } from './layout'
import { highProduct, powerOfFive } from './words'

/** The double nearest digits × 10^exponent for digits > 0, or NaN where that is subnormal or overflows. */
export function nearestDouble(digits: u64, exponent: i32): f64 {
  if (exponent < SMALLEST_EXPONENT || exponent > LARGEST_EXPONENT) return f64.NaN
  const power = powerOfFive(exponent)

  const leadingZeros = clz(digits)
  const normalised = digits << leadingZeros
  let high = highProduct(normalised, load<u64>(power))
  let low = normalised * load<u64>(power)
  // The power's second word matters only if a carry from it could reach the 55 bits that are kept.
  if ((high & 0x1ff) === 0x1ff) {
    const correction = highProduct(normalised, load<u64>(power, 8))
    low += correction
    if (low < correction) high++
  }

  const topBit = high >> 63
  let mantissa = high >> (topBit + 9)
  // 217706 / 2¹⁶ is log₂10, closely enough for this range.
  const biased = ((217706 * exponent) >> 16) + 63 + 1023 + i32(topBit) - i32(leadingZeros)
  if (biased <= 0) return f64.NaN

  // A tie goes to the even neighbour. Only these exponents can produce one.
  const exact = low <= 1 && exponent >= -4 && exponent <= 23 && mantissa << (topBit + 9) === high
  if (exact && (mantissa & 3) === 1) mantissa--
  mantissa = (mantissa + 1) >> 1

  // The mantissa's leading one adds to the exponent field, and so does a carry out of the rounding.
  const bits = (u64(biased - 1) << 52) + mantissa
  return bits >> 52 >= 0x7ff ? f64.NaN : reinterpret<f64>(bits)
}
