// What `auto` tries, in which order, and when it gives a method up. All of it follows from counts, never from the clock.
import type { PreconditionerName } from '../preconditioners/index.js'
import type { Patience } from '../solvers/forecast.js'
import { SOLVERS, type SolverName } from '../solvers/index.js'
import type { Analysis } from '../sparse/analysis.js'
import type { OrderingName } from '../sparse/orderings/index.js'
import type { ScalingName } from '../sparse/scalings/index.js'
import { DEFAULTS, type Settings } from './options.js'
import type { Ending } from './report.js'

/** With fewer entries, every method that works is quick, and only the surest is worth trying. */
const SIZEABLE = 2e5
/** Below this many entries the CPU has finished before a GPU has started. */
export const GPU_ENTRIES = 1.5e6
/** The multiplications of a complete factor: so few that an incomplete one saves nothing, and too many to wait for. */
const COMPLETE_WORK = { cheap: 2e8, cheapForEachEntry: 500, most: 3e11 }
/** A shift that makes a singular matrix regular, and leaves its factor all but exact. */
const NUDGE = 1e-10
/** A step with a threshold factor takes as long as this many of those multiplications for each entry of the matrix. */
const STEP_WORK = 8

/** A method is given up when the steps that it still needs would take longer than setting up the next one. */
const PATIENCE = {
  glance: { grace: 4, steps: 12 },
  diagonal: { grace: 300, steps: 3000 },
  // Restarted GMRES never speeds up, so it can be judged early. The others often start on a plateau.
  restarted: { grace: 30, steps: 300 },
  growing: { grace: 150, steps: 500 },
  multigrid: { grace: 30, steps: 300 },
  complete: { grace: 30, steps: 300 },
  last: { grace: 1000, steps: DEFAULTS.maxIter },
} satisfies Record<string, Patience>
/** A GPU takes this many steps in the time of one on the host, where the stronger factors are built. */
const GPU_PATIENCE = 10

export interface Method {
  readonly solver: SolverName
  readonly precond: PreconditionerName
  readonly reorder: OrderingName
  readonly scale: ScalingName
  /** Of `ilut`. With 0 and no fill factor it is complete. */
  readonly dropTol?: number
  readonly fillFactor?: number
  /** Where the policy sets one in place of `--shift auto`. */
  readonly shift?: number
  readonly why: string
}

type Role = 'named' | 'glance' | 'diagonal' | 'multigrid' | 'quick' | 'stronger' | 'complete' | 'again' | 'last'

export interface Rung extends Method {
  readonly role: Role
}

type Sketch = Pick<Rung, 'role' | 'solver' | 'precond' | 'why'> & Partial<Rung>

export interface Tried {
  readonly rung: Rung
  readonly ending: Ending
}

/** What the policy may ask of the system. */
export interface Facts {
  readonly analysis: Analysis
  readonly onGpu: boolean
  /** The multiplications of this complete factor, which are infinite if there is no memory for it. */
  completeWork(method: Method): Promise<number>
}

export function isAutomatic({ solver, precond }: Settings): boolean {
  return solver === 'auto' || precond === 'auto'
}

export function isComplete({ dropTol, fillFactor, shift }: Method): boolean {
  return dropTol === 0 && fillFactor === undefined && !shift
}

/** Whether two methods have the same preconditioner. */
export function preconditionerKey({ solver, precond, reorder, scale, dropTol, fillFactor, shift }: Method): string {
  const shape = precond === 'iluk' || precond === 'ilut' ? SOLVERS[solver].hermitian : undefined
  return [precond, reorder, scale, dropTol, fillFactor, shift, shape].join()
}

/** The methods that may be tried on a CPU, in order. What the user named is in all of them. */
export function planMethods(analysis: Analysis, settings: Settings): Method[] {
  const rungs = planLadder({ analysis, onGpu: false }, settings)
  return rungs.filter(({ role }) => role !== 'again').map(({ role: _, ...method }) => method)
}

export function planLadder(facts: Pick<Facts, 'analysis' | 'onGpu'>, settings: Settings): Rung[] {
  const all = sketchLadder(facts, settings).map((sketch) => withChoices(sketch, settings))
  const keys = all.map((rung) => rung.solver + preconditionerKey(rung))
  const rungs = all.filter((_, at) => keys.indexOf(keys[at]) === at)
  const again = rungs
    .filter(({ role }) => role === 'multigrid' || role === 'quick' || role === 'stronger')
    .map((rung): Rung => ({ ...rung, role: 'again', why: 'it was gaining, and nothing stronger is within reach' }))
  const last = rungs.filter(({ role }) => role === 'last')
  return [...rungs.filter(({ role }) => role !== 'last'), ...again.reverse(), ...last]
}

function sketchLadder(facts: Pick<Facts, 'analysis' | 'onGpu'>, settings: Settings): Sketch[] {
  const { symmetry, diagonalSign } = facts.analysis
  const { solver, precond } = settings
  const definite = !symmetry.asymmetry && diagonalSign !== 0 && settings.scale !== 'matching'
  const why = definite
    ? 'the matrix looks definite'
    : `the matrix is not ${symmetry.asymmetry ? 'symmetric or Hermitian' : 'definite: its diagonal is not of one sign'}`

  if (precond !== 'auto') {
    if (solver !== 'auto') return [{ role: 'named', solver, precond, why: 'it was named' }]
    const arranged = (scale: ScalingName): Partial<Rung> => (precond === 'ilut' ? { reorder: 'amd', scale } : {})
    const cg: Sketch = { role: 'named', solver: 'cg', precond, why, ...arranged('diagonal') }
    const gmres: Sketch = { role: 'named', solver: 'gmres', precond, why, ...arranged('matching') }
    return definite ? [cg, { ...gmres, why: 'CG failed' }] : [gmres]
  }

  const last = (name: SolverName): Sketch => ({
    role: 'last',
    solver: name,
    // MINRES needs a definite preconditioner, which a scaling is whatever the signs on the diagonal.
    ...(name === 'minres' ? { precond: 'none', scale: 'ruiz' } : { precond: 'jacobi' }),
    why: 'it needs no factor',
  })
  if (solver === 'auto') {
    const general = generalLadder(facts, undefined, definite ? 'CG failed' : why)
    return [
      ...(definite ? definiteLadder(facts, 'cg', why) : []),
      ...general,
      last(symmetry.asymmetry ? 'gmres' : 'minres'),
    ]
  }
  if (solver === 'minres' && !definite) return [last(solver)]
  const ladder = SOLVERS[solver].hermitian ? definiteLadder : generalLadder
  return [...ladder(facts, solver, `it suits ${solver}`), last(solver)]
}

/** These keep the symmetry, for a solver that relies on it. */
function definiteLadder(
  { analysis, onGpu }: Pick<Facts, 'analysis' | 'onGpu'>,
  solver: SolverName,
  why: string,
): Sketch[] {
  const factor = { solver, precond: 'ilut', reorder: 'amd', scale: 'diagonal' } as const
  return only([
    analysis.entries >= SIZEABLE && { role: 'glance', solver, precond: 'none', why: 'a few steps may spare a set-up' },
    onGpu && { role: 'diagonal', solver, precond: 'jacobi', why: 'it needs no sweep, which is slow on a GPU' },
    { role: 'quick', solver, precond: 'ic0', why },
    analysis.entries >= SIZEABLE && {
      role: 'multigrid',
      solver,
      precond: 'amg',
      why: 'its steps do not grow with the mesh',
    },
    { role: 'stronger', ...factor, why: 'more fill should save steps' },
    { role: 'complete', ...factor, dropTol: 0, why: 'a complete factor is within reach' },
  ])
}

function generalLadder(
  { analysis, onGpu }: Pick<Facts, 'analysis' | 'onGpu'>,
  named: SolverName | undefined,
  why: string,
): Sketch[] {
  const { entries, zeroDiagonals, emptyRows } = analysis
  const gaps = zeroDiagonals.length > emptyRows.length
  // BiCGStab's steps are cheaper, but a poor preconditioner upsets it more.
  const first = named ?? (entries >= SIZEABLE && !gaps ? 'bicgstab' : 'gmres')
  const solver = named ?? 'gmres'
  const symmetric = SOLVERS[solver].symmetric
  const factor = { solver, precond: 'ilut', reorder: 'amd', scale: 'matching' } as const
  return only([
    onGpu &&
      !gaps && { role: 'diagonal', solver: first, precond: 'jacobi', why: 'it needs no sweep, which is slow on a GPU' },
    { role: 'quick', solver: first, precond: 'ilu0', why },
    gaps &&
      !symmetric && {
        role: 'stronger',
        solver,
        precond: 'ilu0',
        scale: 'matching',
        why: 'matching fills the gaps in the diagonal',
      },
    !symmetric && { role: 'stronger', ...factor, why: 'pivoting and more fill should save steps' },
    !symmetric && {
      role: 'stronger',
      ...factor,
      dropTol: 1e-5,
      fillFactor: 30,
      why: 'a closer factor should save steps',
    },
    { role: 'complete', ...factor, dropTol: 0, why: 'a complete factor is within reach' },
    { role: 'complete', ...factor, scale: 'ruiz', dropTol: 0, shift: NUDGE, why: 'the matrix may be singular' },
  ])
}

function only(sketches: readonly (Sketch | false)[]): Sketch[] {
  return sketches.filter((sketch) => sketch !== false)
}

/** Puts in what the user named, and then the defaults. */
function withChoices(sketch: Sketch, settings: Settings): Rung {
  const { role, solver, precond, why } = sketch
  const reorder = settings.reorder === 'auto' ? (sketch.reorder ?? 'none') : settings.reorder
  const scale = settings.scale === 'auto' ? (sketch.scale ?? 'none') : settings.scale
  if (precond !== 'ilut') return { role, solver, precond, reorder, scale, why }
  const dropTol = settings.dropTol ?? sketch.dropTol ?? DEFAULTS.dropTol
  const fillFactor = settings.fillFactor ?? (dropTol > 0 ? (sketch.fillFactor ?? DEFAULTS.fillFactor) : undefined)
  const shift = settings.shift === 'auto' ? sketch.shift : undefined
  return { role, solver, precond, reorder, scale, dropTol, fillFactor, shift, why }
}

/** Whether another method might get further than one that ended so. A `--max-iter` that was lowered is a wish to stop. */
export function deservesRetry(ending: Ending, { maxIter }: Settings): boolean {
  if (ending === 'max-iter') return maxIter >= DEFAULTS.maxIter
  return ending !== 'interrupted' && ending !== 'time-limit'
}

/** The next rung that is worth its time after those that were tried, if there is one. */
export async function nextRung(
  ladder: readonly Rung[],
  tried: readonly Tried[],
  facts: Facts,
): Promise<Rung | undefined> {
  for (const rung of ladder.slice(ladder.indexOf(tried[tried.length - 1].rung) + 1)) {
    if (await isWorthTrying(rung, ladder, tried, facts)) return rung
  }
  return undefined
}

async function isWorthTrying(
  rung: Rung,
  ladder: readonly Rung[],
  tried: readonly Tried[],
  facts: Facts,
): Promise<boolean> {
  const { role, solver } = rung
  if (role === 'named') return true
  const byCg = tried.filter((each) => SOLVERS[each.rung.solver].hermitian).map(({ ending }) => ending)
  const merelySlow =
    byCg.length > 0 && byCg.every((ending) => ['too-slow', 'max-iter', 'unsuited', 'out-of-memory'].includes(ending))
  if (role === 'last') return !merelySlow || tried.at(-1)?.ending === 'out-of-memory'
  // CG gives way when it has shown the matrix not to be definite, and only then or if it has failed in another way.
  if (SOLVERS[solver].hermitian ? byCg.includes('indefinite') || byCg.includes('zero-pivot') : merelySlow) return false

  const factored = tried.some((each) => isComplete(each.rung) && !['out-of-memory', 'zero-pivot'].includes(each.ending))
  if (role === 'again') {
    const same = tried.find(
      (each) => each.rung.solver === solver && preconditionerKey(each.rung) === preconditionerKey(rung),
    )
    return same?.ending === 'too-slow' && !factored
  }
  if (role !== 'stronger' && role !== 'complete') return true
  if (rung.shift && !factored) return false
  if (role === 'complete')
    return rung.fillFactor !== undefined || (await facts.completeWork(rung)) <= COMPLETE_WORK.most
  const work = await workOfNextComplete(rung, ladder, facts)
  return work > Math.max(COMPLETE_WORK.cheap, COMPLETE_WORK.cheapForEachEntry * facts.analysis.entries)
}

async function workOfNextComplete(rung: Rung, ladder: readonly Rung[], facts: Facts): Promise<number> {
  const complete = ladder.slice(ladder.indexOf(rung)).find(isComplete)
  return complete ? facts.completeWork(complete) : Number.POSITIVE_INFINITY
}

/** With none, the method runs until it stops by itself. */
export async function patienceWith(rung: Rung, ladder: readonly Rung[], facts: Facts): Promise<Patience | undefined> {
  const { role, solver, precond } = rung
  if (role === 'named' || ladder.length === 1) return undefined
  if (role === 'again') return PATIENCE.last
  if (role !== 'quick' && role !== 'stronger') return PATIENCE[role]

  const { grace, steps } = SOLVERS[solver].restarts ? PATIENCE.restarted : PATIENCE.growing
  if (precond !== 'ilut') return { grace, steps: steps * (facts.onGpu ? GPU_PATIENCE : 1) }
  const completeInSteps = (await workOfNextComplete(rung, ladder, facts)) / (STEP_WORK * facts.analysis.entries)
  return { grace: 2 * grace, steps: Math.min(completeInSteps, PATIENCE.last.steps) }
}
