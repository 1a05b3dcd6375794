// Carries out the policy. Every decision to try another method is taken here.

import {
  deservesRetry,
  ENTRIES,
  type Facts,
  nextRung,
  patienceWith,
  planLadder,
  probingPatience,
  type Rung,
  type Situation,
  type Tried,
} from '../auto/methods.js'
import type { Settings } from '../options/schema.js'
import type { NearNullSpace } from '../preconditioners/amg/candidates.js'
import { onEachBlock } from '../preconditioners/per-rank.js'
import type { Ending } from '../report/schema.js'
import { apart, total } from '../runtime/communicator.js'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import type { Stopwatch } from '../runtime/stopwatch.js'
import type { Patience } from '../solvers/forecast.js'
import { SOLVERS } from '../solvers/index.js'
import type { Conditioning } from './conditioning.js'
import type { Operator } from './normalised-matrix.js'
import { type Built, Preconditioning } from './preconditioner-cache.js'
import type { Refinement } from './refinement.js'

/** One method's turn at one right-hand side. */
export interface Outcome extends Tried {
  /** Absent if the set-up did not end. Only that of the last outcome may still be applied. */
  readonly built?: Built
  readonly iterations: number
  /** Of the best x so far. */
  readonly relativeResidual: number
  /** Whether it found a better x. */
  readonly gained: boolean
  /** Why there was no memory for it. */
  readonly refusal?: KrylovError
}

/** The methods for one matrix. One that has been given up stays so for later right-hand sides, unless all have. */
export class Ladder {
  /** What its methods have found out about the matrix. */
  conditioning: Conditioning | undefined
  private operator!: Operator
  private rungs: Rung[] = []
  private current!: Rung
  private givenUp: Tried[] = []
  private readonly preconditioning: Preconditioning

  constructor(
    private readonly settings: Settings,
    nearNullSpace: NearNullSpace | undefined,
    private readonly stopwatch: Stopwatch,
  ) {
    this.preconditioning = new Preconditioning(settings, nearNullSpace)
  }

  /** The method that the next right-hand side starts with. */
  get method(): Rung {
    return this.current
  }

  /** Takes a new matrix and, if asked and it can, goes on with the method and the preconditioner of the old one. */
  lean(operator: Operator, keepPreconditioner: boolean): void {
    this.operator = operator
    this.conditioning = undefined
    this.preconditioning.forgetValues()
    if (keepPreconditioner && this.preconditioning.ready) {
      operator.unstage()
      return
    }
    this.preconditioning.clear()
    this.rungs = planLadder(this.situation, this.settings)
    this.rewind()
  }

  /** Starts the next right-hand side as if it were the first. A preconditioner that it comes to is not built again. */
  rewind(): void {
    this.givenUp = []
    this.conditioning = undefined
    this.current = this.rungs[0]
  }

  /** Builds the first preconditioner ahead of any right-hand side. A glance, which is to spare that, is passed over. */
  async prepare(pacer: Pacer): Promise<void> {
    this.rungs = this.rungs.filter(({ role }) => role !== 'glance')
    if (this.current.role === 'glance') this.rewind()
    this.stopwatch.enter('setup')
    await this.build(this.current, pacer)
  }

  /** Tries the methods in turn until the refinement has finished, or none is left that could help. */
  async climb(refinement: Refinement, settings: Settings, pacer: Pacer): Promise<Outcome[]> {
    const outcomes: Outcome[] = []
    while (!refinement.finished) {
      const outcome = await this.attempt(this.current, refinement, pacer)
      outcomes.push(outcome)
      if (refinement.finished || !deservesRetry(outcome.ending, settings) || refinement.atFloor) break

      const tried = [...this.givenUp, outcome]
      this.stopwatch.enter('setup')
      const next = await nextRung(this.rungs, tried, this.factsFor(pacer)).catch(unlessHalted)
      if (pacer.halt) return outcomes.with(-1, { ...outcome, ending: pacer.halt })
      if (!next) {
        if (outcomes.every(({ refusal }) => refusal)) throw outcome.refusal
        this.rewind()
        break
      }
      ;[this.givenUp, this.current] = [tried, next]
    }
    return outcomes
  }

  /** One more run of a method, to its end, which changes nothing of what is tried next. */
  async repeat(rung: Rung, refinement: Refinement, pacer: Pacer): Promise<void> {
    await this.attempt({ ...rung, role: 'named' }, refinement, pacer)
  }

  /** A run of the method in use, which may take a few times its `usualSteps`. A glance gives way to the method after it. */
  async probe(refinement: Refinement, usualSteps: number, pacer: Pacer): Promise<void> {
    if (this.current.role === 'glance')
      await this.attempt(this.current, refinement, pacer, probingPatience(usualSteps, true))
    if (refinement.finished) return
    if (this.current.role === 'glance') this.current = this.rungs[this.rungs.indexOf(this.current) + 1]
    await this.attempt(this.current, refinement, pacer, probingPatience(usualSteps, false))
  }

  dispose(): void {
    this.preconditioning.clear()
  }

  private get situation(): Situation {
    const { analysis, hardware } = this.operator
    return { analysis, onGpu: hardware.device.kind === 'gpu' && analysis.entries >= ENTRIES.gpu }
  }

  private factsFor(pacer: Pacer): Facts {
    const { operator, preconditioning } = this
    const { communicator } = operator.share
    return {
      ...this.situation,
      ranks: communicator.size,
      completeWork: async (method) =>
        total(communicator, await apart(communicator, () => preconditioning.completeWork(operator, method, pacer.own))),
    }
  }

  private build(rung: Rung, pacer: Pacer): Promise<Built> {
    return onEachBlock(this.operator.share, () => this.preconditioning.build(this.operator, rung, pacer.own))
  }

  private async attempt(rung: Rung, refinement: Refinement, pacer: Pacer, limit?: Patience): Promise<Outcome> {
    const before = { iterations: refinement.iterations, best: refinement.best }
    let built: Built | undefined
    const outcome = (ending: Ending, refusal?: KrylovError): Outcome => ({
      ...{ rung, ending, built, refusal },
      iterations: refinement.iterations - before.iterations,
      relativeResidual: refinement.best.plain,
      gained: refinement.best !== before.best,
    })
    try {
      this.stopwatch.enter('setup')
      built = await this.build(rung, pacer)
      if (!('apply' in built)) return outcome('badRow' in built ? 'zero-pivot' : 'unsuited')
      const patience = limit ?? (await patienceWith(rung, this.rungs, this.factsFor(pacer)))
      return outcome(await refinement.run(SOLVERS[rung.solver].start, built, patience))
    } catch (error) {
      // After the set-up, the other ranks would not know that this one had given up.
      const agreed = !built || this.operator.share.communicator.size === 1
      if (agreed && error instanceof KrylovError && error.code === 'out-of-memory')
        return outcome('out-of-memory', error)
      unlessHalted(error)
      return outcome(pacer.halt ?? 'interrupted')
    }
  }
}

function unlessHalted(error: unknown): undefined {
  if (error instanceof KrylovError && error.code === 'interrupted') return undefined
  throw error
}
