import type { Progress } from '../engine/refinement.js'

const MOST_POINTS = 1024

/** An iteration and its relative residual. */
export type Point = readonly [number, number]

/** The residuals of a solve for drawing: every step of a short one, and evenly spaced steps of a long one. */
export class Curve {
  /** The relative residual that the solve aimed at. */
  target = 0
  /** The step after which the residuals are those of the rows scaled alike, if the solve went on to these. */
  scaledAfter: number | undefined
  private kept: Point[] = []
  private last: Point | undefined
  private stride = 1
  /** The steps of the right-hand sides before this one. */
  private offset = 0

  readonly add = ({ iteration, relativeResidual, norm, target }: Progress): void => {
    if (iteration === 0) this.offset = this.last?.[0] ?? 0
    if (norm === 'scaled') this.scaledAfter ??= this.last?.[0]
    this.target = target
    this.last = [this.offset + iteration, relativeResidual]
    if (this.last[0] % this.stride === 0) this.kept.push(this.last)
    if (this.kept.length <= MOST_POINTS) return
    this.stride *= 2
    this.kept = this.kept.filter(([step]) => step % this.stride === 0)
  }

  get points(): Point[] {
    const all = this.last && this.last !== this.kept.at(-1) ? [...this.kept, this.last] : this.kept
    return all.filter(([, residual]) => Number.isFinite(residual))
  }
}
