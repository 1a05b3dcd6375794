import type { Backend } from '../../backends/backend.js'
import type { ViewKernels } from '../../backends/views.js'
import { KrylovError } from '../../runtime/errors.js'
import { Scope } from '../../runtime/scope.js'

/** An open backend, as its handles see it. */
export interface Home {
  readonly backend: Backend
  readonly views: ViewKernels
  readonly lifetime: Lifetime
}

/** Memory that a program may free at any moment, even while asynchronous work is using it. */
export class Lifetime {
  readonly scope = new Scope()
  private readonly children = new Set<Lifetime>()
  private ended = false
  private users = 0

  /** `ending` is the message for a use after the end. */
  constructor(
    private readonly ending: string,
    private readonly parent?: Lifetime,
  ) {
    parent?.check()
    parent?.children.add(this)
  }

  check(): void {
    this.parent?.check()
    if (this.ended) throw new KrylovError('disposed', this.ending)
  }

  /** Keeps the memory until `work` has ended. */
  async use<Result>(work: () => Promise<Result>): Promise<Result> {
    this.check()
    this.count(1)
    try {
      const result = await work()
      this.check()
      return result
    } finally {
      this.count(-1)
    }
  }

  /** Like `use`, for work that fills the scope: if it fails, the lifetime ends. */
  build<Result>(work: (scope: Scope) => Promise<Result>): Promise<Result> {
    return this.use(() => work(this.scope)).catch((error: unknown) => {
      this.end()
      throw error
    })
  }

  end(): void {
    this.ended = true
    if (this.users > 0) return
    for (const child of this.children) child.end()
    this.scope.clear()
    this.parent?.children.delete(this)
  }

  private count(change: number): void {
    this.users += change
    if (this.ended) this.end()
    this.parent?.count(change)
  }
}
