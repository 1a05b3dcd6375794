import { System } from '../../engine/prepared-system.js'
import type { ReadOptions } from '../../formats/index.js'
import { type LoadedMatrix, loadMatrix } from '../../inputs/matrix.js'
import { SPELLED_OPTIONS, type SpelledOption } from '../../options/command-line.js'
import type { Settings } from '../../options/schema.js'
import { type Answers, type ColumnsRequest, solveColumns } from '../../report/combine.js'
import type { Pacer } from '../../runtime/pacer.js'
import { Stopwatch } from '../../runtime/stopwatch.js'

function keyOf(settings: Settings, stage: SpelledOption['stage']): string {
  const options = SPELLED_OPTIONS.filter((option) => option.stage === stage)
  return JSON.stringify(options.map(({ name }) => settings[name as keyof Settings]))
}

/** Keeps the last matrix read and its set-up for the next solve, wherever that changes nothing but its times. */
export class Workspace {
  readonly stopwatch = new Stopwatch()
  private read: { key: string; loaded: LoadedMatrix } | undefined
  private ready: { key: string; system: System } | undefined

  async load(source: string, settings: Settings, options: ReadOptions): Promise<LoadedMatrix> {
    const key = keyOf(settings, 'reading') + source
    if (this.read?.key === key) return this.read.loaded
    this.clear()
    this.read = { key, loaded: await loadMatrix(source, settings, options) }
    return this.read.loaded
  }

  /** Solves with the matrix that `load` gave last. */
  async solve(loaded: LoadedMatrix, request: ColumnsRequest, setupPacer: Pacer): Promise<Answers> {
    const key = keyOf(request.settings, 'setup')
    if (this.ready?.key !== key) {
      this.dropSystem()
      this.ready = { key, system: await System.open(loaded, request.settings, this.stopwatch, setupPacer) }
    }
    try {
      this.ready.system.rewind()
      return await solveColumns(this.ready.system, request)
    } catch (error) {
      this.dropSystem()
      throw error
    }
  }

  clear(): void {
    this.dropSystem()
    this.read = undefined
  }

  private dropSystem(): void {
    this.ready?.system.dispose()
    this.ready = undefined
  }
}
