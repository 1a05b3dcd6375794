import { KrylovError } from '../runtime/errors.js'
import { VERSIONS, type Versions } from './schema.js'

/** What stands in the place of a report, among others, when a solve could not run. */
export interface Failure extends Versions {
  readonly converged: false
  readonly error: { readonly code: string; readonly message: string }
}

export function failure(code: string, message: string): Failure {
  return { ...VERSIONS, converged: false, error: { code, message } }
}

/** The error that a user should be told of, or undefined if what was thrown is a bug of ours. */
export function explained(thrown: unknown): KrylovError | undefined {
  if (thrown instanceof KrylovError) return thrown
  const exhausted = thrown instanceof RangeError && /allocation failed/i.test(thrown.message)
  return exhausted ? new KrylovError('out-of-memory', 'This machine has too little memory for this system.') : undefined
}

export function failureOf(thrown: unknown): Failure {
  const known = explained(thrown)
  if (known) return failure(known.code, known.message)
  const detail = thrown instanceof Error ? thrown.stack : String(thrown)
  return failure('internal', `This is a bug in krylov. Please report it.\n${detail}`)
}
