import { type ChildProcess, fork } from 'node:child_process'
import { type Failure, failure } from '../../report/failure.js'
import { builtFile } from '../../runtime/built.js'
import type { Order } from './child.js'
import { isTransient, type Outcome } from './result.js'

/** A job that has been told to stop gets this long to check and write its best x, and a share of its time limit more. */
const GRACE = { seconds: 3, share: 0.25 }
const LONGEST_TIMER_MS = 2 ** 31 - 1
const KEPT_CHARACTERS = 8000

/** One child process, which ends every wait for it by answering or by dying. */
class Child {
  /** Resolves to what a job that was running then should be told. */
  readonly ended: Promise<Failure>
  alive = true
  private readonly process: ChildProcess
  private answer: (message: Outcome | 'ready') => void = () => {}
  private stderr = ''

  constructor() {
    this.process = fork(builtFile('workflows/batch/child.js'), {
      stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
      execArgv: [],
    })
    this.process.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-KEPT_CHARACTERS)
    })
    this.process.on('message', (message) => this.answer(message as Outcome))
    this.ended = new Promise((resolve) => {
      this.process.on('error', ({ message }) => resolve(failure('crashed', `The job's process failed: ${message}.`)))
      this.process.on('close', (code, signal) => resolve(this.explain(code, signal)))
    })
    void this.ended.then((ending) => {
      this.alive = false
      this.answer(ending)
    })
  }

  /** The next message, after sending this order if there is one. */
  ask(order?: Order): Promise<Outcome | 'ready'> {
    return new Promise((resolve) => {
      this.answer = resolve
      if (order) this.process.send(order, () => {})
    })
  }

  kill(signal: NodeJS.Signals): void {
    this.process.kill(signal)
  }

  private explain(code: number | null, signal: NodeJS.Signals | null): Failure {
    if (/out of memory/i.test(this.stderr)) return failure('out-of-memory', "The job's process ran out of memory.")
    if (signal === 'SIGKILL')
      return failure('crashed', "The job's process was killed, as the system does when memory runs out.")
    const words = this.stderr.match(/^.*(error|assert).*$/im)?.[0].trim() ?? ''
    return failure('crashed', `The job's process ended with ${signal ?? `exit code ${code}`}. ${words}`.trim())
  }
}

/** Runs one job at a time in a child process, which it replaces when that dies or can no longer be trusted. */
export class Runner {
  private child: Child | undefined

  async run(order: Order, signal: AbortSignal): Promise<Outcome> {
    if (!this.child?.alive) {
      this.child = new Child()
      const greeting = await this.child.ask()
      if (greeting !== 'ready') return greeting
    }
    const { child } = this
    if (signal.aborted) return failure('interrupted', 'Interrupted.')

    const timers: NodeJS.Timeout[] = []
    let verdict: Failure | undefined
    const killAfter = (seconds: number, why: Failure): void => {
      const kill = (): void => {
        verdict ??= why
        child.kill('SIGKILL')
      }
      if (1000 * seconds < LONGEST_TIMER_MS) timers.push(setTimeout(kill, 1000 * seconds))
    }
    const { timeLimit } = order.settings
    if (timeLimit !== undefined) {
      const why = failure('time-limit', `The job did not stop at its time limit of ${timeLimit} s, and was killed.`)
      killAfter(timeLimit * (1 + GRACE.share) + GRACE.seconds, why)
    }
    const interrupt = (): void => {
      child.kill('SIGTERM')
      killAfter(GRACE.seconds, failure('interrupted', 'Interrupted.'))
    }

    signal.addEventListener('abort', interrupt)
    const outcome = (await child.ask(order)) as Outcome
    signal.removeEventListener('abort', interrupt)
    for (const timer of timers) clearTimeout(timer)
    // A GPU's context does not recover from a fault, and a backend that ran out of memory does not give it back.
    const spoilt = 'error' in outcome && isTransient(outcome) && outcome.error.code !== 'backend-unavailable'
    if (verdict || spoilt) await this.close()
    return verdict ?? outcome
  }

  async close(): Promise<void> {
    const { child } = this
    this.child = undefined
    child?.kill('SIGKILL')
    await child?.ended
  }
}
