// Where things lie in the module's memory, in bytes. It has no allocator and no static data.

/** Outside these powers of ten, no number of up to 19 digits is a normal double. */
export const SMALLEST_EXPONENT: i32 = -327
export const LARGEST_EXPONENT: i32 = 308

/** The most records that one call yields. */
export const BATCH: i32 = 1 << 13

/** 16 bytes for each exponent, zero until it is first needed. */
export const POWERS: usize = 1024

/** For each of up to two index columns, BATCH indices counted from 0. */
export const INDICES: usize = 16384

/** Up to two doubles a record, interleaved. */
export const VALUES: usize = INDICES + 2 * 4 * usize(BATCH)

/** The text, to the end of the memory. */
export const TEXT: usize = VALUES + 2 * 8 * usize(BATCH)
