/** Every error that krylov raises on purpose, and whose fault it is. */
const CAUSES = {
  'bad-option': 'input',
  'unreadable-file': 'input',
  'malformed-file': 'input',
  'bad-matrix': 'input',
  'bad-vector': 'input',
  'not-square': 'input',
  'size-mismatch': 'input',
  'non-finite-input': 'input',
  'too-large': 'input',
  'bad-output': 'input',
  disposed: 'input',
  'bad-argument': 'input',
  'type-mismatch': 'input',
  'out-of-range': 'input',
  'zero-pivot': 'input',
  'backend-unavailable': 'machine',
  'backend-failed': 'machine',
  'out-of-memory': 'machine',
  'write-failed': 'machine',
  interrupted: 'interruption',
} as const

export type ErrorCode = keyof typeof CAUSES
type ErrorCause = (typeof CAUSES)[ErrorCode]

/** An expected failure. Its message is complete and written for the user; anything else thrown is a bug. */
export class KrylovError extends Error {
  override readonly name = 'KrylovError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

export function causeOf(error: KrylovError): ErrorCause {
  return CAUSES[error.code]
}

/** A backend has no room left. It cannot know what the work needs or what else would do, so its caller may add that. */
export class BackendFull extends KrylovError {
  constructor(message: string, options?: ErrorOptions) {
    super('out-of-memory', message, options)
  }
}
