// What the host and these kernels agree on. It is both TypeScript and AssemblyScript.
//
// A front's part of the factor, and its update, are lower trapezoids cut into strips of columns. A strip is a run of slivers,
// from its diagonal down. A sliver holds a few rows, column after column: 32 bytes of each, and for complex values 32 more
// with the imaginary parts. That is how a product wants to read them, and any range of a strip's rows is contiguous.

export const STRIP = 64
export const SLIVER_BYTES = 32
/** The most rows of a strip that one task takes. */
export const TILE = 256
/** The most right-hand sides in one sweep. */
export const MOST_VECTORS = 16
/** An address from here on lies outside the WebAssembly memory, by so much into the far buffer. */
export const FAR = 4294967296.0

/** The doubles that describe a factorization: numbers, and the addresses of arrays. */
export enum Slot {
  Form,
  Scale,
  /** The three limits of `pivotLimits`. */
  Tiny,
  Vanished,
  VanishedInRoot,
  /** Kernels set it to 1 at a tiny pivot. */
  SawTiny,
  FirstColumn,
  RowStart,
  RowsBelow,
  InParent,
  ChildStart,
  Children,
  /** For the factor and for the updates: where the region starts, and each front's offset in it. See `placeUpdates`. */
  Factor,
  FactorAt,
  Updates,
  UpdateAt,
  StackBytes,
  /** The matrix's entries, by side and column. */
  EntryStart,
  EntryRows,
  EntryValues,
  /** 1/d and the bits of each pivot. */
  Inverses,
  Pivots,
  RowOrder,
  RowScale,
  ColumnOrder,
  ColumnScale,
  /** Each lane's own memory: `LANE_BYTES`, and then room that depends on the matrix. */
  Lanes,
  LaneBytes,
  COUNT,
}

/** The integers through which lanes share out work, a cache line apart. */
export const NEXT_TASK = 0
export const PAUSE = 16
export const SIGNAL_COUNT = 32

/** The integers at the start of a lane's memory: how far it has come in its job. It has no job once `Front` is `End`. */
export enum Cursor {
  Front,
  End,
  Phase,
  Task,
}
/** The offset in a lane's memory of a double: the multiplications that it has done. */
export const WORK_DONE = 16

export const LANE_BYTES = 1 << 20
