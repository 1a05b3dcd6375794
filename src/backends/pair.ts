import { withScope } from '../runtime/scope.js'
import type { Backend } from './backend.js'
import type { Vector } from './handles.js'

/** The backend that iterates, and the one that checks it in double precision: itself if it can, and otherwise the host. */
export class BackendPair {
  constructor(
    readonly main: Backend,
    readonly checker: Backend,
  ) {}

  toMain(x: Vector, y: Vector): Promise<void> {
    return transfer(this.checker, x, this.main, y)
  }

  toChecker(x: Vector, y: Vector): Promise<void> {
    return transfer(this.main, x, this.checker, y)
  }

  /** Like `Backend.invert`, from a vector of the checker to one of the main backend. */
  async invertToMain(scale: number, x: Vector, forZero: number, y: Vector): Promise<void> {
    if (x.space.type === y.space.type) return this.checker.invert(scale, x, forZero, y)
    await withScope(async (scope) => {
      const exact = this.checker.vector(scope, x.space)
      await this.checker.invert(scale, x, forZero, exact)
      await this.toMain(exact, y)
    })
  }
}

async function transfer(from: Backend, x: Vector, to: Backend, y: Vector): Promise<void> {
  if (from === to) return to.copy(x, y)
  to.write(await from.download(x), y)
}
