export { KrylovError } from './runtime/errors.js'
export type { CsrInput, MatrixInput, TripletInput, VectorInput } from './sparse/input.js'
export type { CsrMatrix } from './sparse/types.js'
export type {
  PreparedSystem,
  PrepareOptions,
  SolveOptions,
  SolveResult,
  SystemSolveOptions,
} from './workflows/library.js'
export { prepare, readMatrix, solve } from './workflows/library.js'
export type { Progress, Report } from './workflows/report.js'
