/** Owns handles, and frees them together in the reverse order of their making. */
export class Scope {
  private readonly cleanups: (() => void)[] = []

  defer(cleanup: () => void): void {
    this.cleanups.push(cleanup)
  }

  /** A scope that may be cleared sooner, and is cleared with this one at the latest. */
  inner(): Scope {
    const inner = new Scope()
    this.defer(() => inner.clear())
    return inner
  }

  /** Frees everything. The scope is then empty, and may be filled again. */
  clear(): void {
    for (let cleanup = this.cleanups.pop(); cleanup; cleanup = this.cleanups.pop()) cleanup()
  }
}

/** Runs `work` in a scope that is freed however the work ends. */
export async function withScope<T>(work: (scope: Scope) => Promise<T>): Promise<T> {
  const scope = new Scope()
  try {
    return await work(scope)
  } finally {
    scope.clear()
  }
}

/** The same for work that does not wait. */
export function withScratch<Result>(work: (scratch: Scope) => Result): Result {
  const scratch = new Scope()
  try {
    return work(scratch)
  } finally {
    scratch.clear()
  }
}
