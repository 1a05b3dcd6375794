export { readMatrixFile, readVectorFile } from './read.js'
export type { ReadOptions } from './source.js'
export { checkOutput, checkVectorName, writeMatrixFile, writeTextFile, writeVectorFile } from './write.js'
