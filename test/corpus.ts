import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

/** The absolute path of the public matrices and format samples. Tests that need it are skipped without it. */
export const CORPUS = process.env.KRYLOV_CORPUS && resolve(process.env.KRYLOV_CORPUS)

export const corpusPath = (...parts) => join(CORPUS, ...parts)

/** The entries of one of the corpus's JSON tables, or none without a corpus. */
export const corpusTable = (...parts) =>
  CORPUS ? Object.entries(JSON.parse(readFileSync(corpusPath(...parts), 'utf8'))) : []
