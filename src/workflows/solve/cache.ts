import { isDeepStrictEqual } from 'node:util'
import { PreparedSystem, type SystemData } from '../../engine/prepared-system.js'
import { type LoadedMatrix, type LoadOptions, loadMatrix } from '../../inputs/matrix.js'
import { loadSystem } from '../../inputs/system.js'
import { SPELLED_OPTIONS, type SpelledOption } from '../../options/command-line.js'
import type { Settings } from '../../options/schema.js'
import { Pacer } from '../../runtime/pacer.js'
import { Stopwatch } from '../../runtime/stopwatch.js'
import type { CsrMatrix } from '../../sparse/types.js'

function keyOf(settings: Settings, stage: SpelledOption['stage']): string {
  const options = SPELLED_OPTIONS.filter((option) => option.stage === stage)
  return JSON.stringify(options.map(({ name }) => settings[name as keyof Settings]))
}

/** A pattern, and the orderings and symbolic factors that its matrices have needed. */
interface Analysed extends Pick<CsrMatrix, 'rowPtr' | 'colIdx'>, Required<Pick<SystemData, 'symbolic'>> {}

/** Keeps the last matrix read, its set-up and its pattern's analysis, wherever that changes nothing but a solve's times. */
export class SolveCache {
  readonly stopwatch = new Stopwatch()
  private read: { key: string; loaded: LoadedMatrix } | undefined
  private ready: { key: string; system: PreparedSystem } | undefined
  private analysed: Analysed | undefined

  async load(source: string, settings: Settings, options: LoadOptions): Promise<LoadedMatrix> {
    const key = [keyOf(settings, 'reading'), options.picture, source].join()
    if (this.read?.key === key) return this.read.loaded
    this.dropMatrix()
    this.read = { key, loaded: await loadMatrix(source, settings, options) }
    return this.read.loaded
  }

  /** For the matrix that `load` gave last, as if nothing had been solved on it. */
  async prepare(
    { share }: LoadedMatrix,
    settings: Settings,
    solves: number,
    signal?: AbortSignal,
  ): Promise<PreparedSystem> {
    const key = [keyOf(settings, 'setup'), solves].join()
    if (this.ready?.key !== key) {
      this.dropSystem()
      const data = { ...(await loadSystem(share, settings, signal)), solves, symbolic: this.symbolicFor(share.block) }
      this.ready = { key, system: await PreparedSystem.open(data, settings, this.stopwatch, new Pacer(signal)) }
    }
    this.ready.system.rewind()
    return this.ready.system
  }

  dropSystem(): void {
    this.ready?.system.dispose()
    this.ready = undefined
  }

  clear(): void {
    this.dropMatrix()
    this.analysed = undefined
  }

  private dropMatrix(): void {
    this.dropSystem()
    this.read = undefined
    if (this.analysed?.symbolic.size === 0) this.analysed = undefined
  }

  private symbolicFor({ rowPtr, colIdx }: CsrMatrix): Analysed['symbolic'] {
    const { analysed } = this
    const same = analysed && isDeepStrictEqual([analysed.rowPtr, analysed.colIdx], [rowPtr, colIdx])
    this.analysed = { rowPtr, colIdx, symbolic: same ? analysed.symbolic : new Map() }
    return this.analysed.symbolic
  }
}
