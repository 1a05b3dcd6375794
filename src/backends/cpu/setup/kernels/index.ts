// The set-up kernels of one field, in double precision. Each begins with its part's number and the range that it covers.
// A matrix is three addresses, `starts`, `columns` and `values`, which are good for the rows in its window only.
export { joinAggregates, numberAggregates, seedAggregates } from './aggregates'
export { addGram, factorGram, fillConstants } from './candidates'
export { invertDense } from './dense'
export { galerkin } from './galerkin'
export { prolongate, prolongateScalars, spanAggregates } from './prolongator'
export { shiftEnds } from './row-buffer'
export { fillNoise, probeRadius } from './spectrum'
export { condense, measureRows, weighRows } from './strength'
export { addMatrices } from './sum'
export { countColumns, findColumns, findRows, sumCounts, transposeRows } from './transpose'
