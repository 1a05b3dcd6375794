// The set-up kernels of one field, in double precision. Each begins with its part's number and the range that it covers.
// A matrix is three addresses, `starts`, `columns` and `values`, which are good for the rows in its window only.
export { joinAggregates, numberAggregates, seedAggregates } from './aggregates'
export { addGram, factorGram } from './candidates'
export { invertDense } from './dense'
export { galerkin } from './galerkin'
export { prolongate } from './prolongator'
export { condense, measureRows, weigh } from './strength'
export { transposeRows } from './transpose'
