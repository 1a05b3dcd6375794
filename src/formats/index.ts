export { columnsOf, isSparse, toCsr, toDense } from './dense.js'
export { type Columns, type Data, type Hints, ROLES, type Role, SCALARS, TEXT_LAYOUTS } from './format.js'
export { keepCopy } from './io/backup.js'
export { isInput, isStandardOutput, targetOf } from './io/target.js'
export { errorAt, inputPlace } from './messages.js'
export { laterParts } from './programs/parts.js'
export { type FileContents, type ReadOptions, readFile, readVectorsFile, toColumns } from './read.js'
export {
  checkOutput,
  checkVectorName,
  ENDINGS,
  outputFormatOf,
  writeMatrixFile,
  writeTextFile,
  writeVectorFile,
} from './write.js'
