// Where things lie in memory, in bytes, as ../numbers/memory.ts repeats. There is no allocator and no static data.

/** Outside these powers of ten, no number of up to 19 digits is a double, and none is needed to print one. */
export const SMALLEST_EXPONENT: i32 = -327
export const LARGEST_EXPONENT: i32 = 324

/** 16 zeros, then 16 bytes that keep a digit's value: the 16 from offset k on keep the last k. */
export const DIGIT_MASKS: usize = 64

/** Five vectors of constants for digits.ts. V8 would build those in the code anew at each use. */
export const WEIGHTS: usize = 96

/** The bytes in which the printer lays out digits. */
export const DIGITS: usize = 256

/** 10⁰ to 10¹⁹, 8 bytes each. */
export const TENS: usize = 512

/** 16 bytes for each exponent. */
export const FIVES: usize = 1024

/** The most records in an output area of the scanner. */
export const BATCH: usize = 1 << 17

/** Within an area: BATCH indices from 0 for each of two columns, then 2 × BATCH doubles, record after record. */
export const INDICES: usize = 64
export const VALUES: usize = INDICES + 2 * 4 * BATCH
