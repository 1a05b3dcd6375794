export { type OpenBackendOptions, openBackend } from './algebra/open.js'
export type {
  BackendFactor,
  BackendIndices,
  BackendMatrix,
  BackendVector,
  OpenBackend,
  ValueType,
} from './algebra/types.js'
export { KrylovError } from './runtime/errors.js'
export type { BsrInput, BsrMatrix } from './sparse/bsr.js'
export type { CsrInput, MatrixInput, TripletInput, VectorInput } from './sparse/input.js'
export type { CsrMatrix } from './sparse/types.js'
export type {
  PreparedSystem,
  PrepareOptions,
  ReadMatrixOptions,
  SolveOptions,
  SolveResult,
  SystemSolveOptions,
} from './workflows/library.js'
export { prepare, readMatrix, solve } from './workflows/library.js'
export type { Progress, Report } from './workflows/report.js'
