import type { Job } from './jobs.js'

/** Hands jobs to runners so that a row of jobs on one matrix stays with one of them, unless another would stand idle. */
export class Queue {
  /** Each row is stored backwards, and so are the rows. */
  private readonly rows: Job[][] = []
  private readonly taken: Job[][] = []

  constructor(jobs: readonly Job[]) {
    for (const job of jobs.toReversed()) {
      const row = this.rows.at(-1)
      if (row?.[0].files.matrix === job.files.matrix) row.push(job)
      else this.rows.push([job])
    }
  }

  /** The next job for the runner with this number. */
  next(runner: number): Job | undefined {
    if (!this.taken[runner]?.length) this.taken[runner] = this.rows.pop() ?? this.steal()
    return this.taken[runner].pop()
  }

  /** The later half of the longest row that is under way. */
  private steal(): Job[] {
    const longest = this.taken.reduce((a, b) => (b.length > a.length ? b : a), [])
    return longest.splice(0, Math.ceil(longest.length / 2))
  }
}
