// The methods that suit a matrix, from the weakest to the strongest. What the user named is in all of them.
import type { Settings } from '../options/schema.js'
import { SOLVERS, type SolverName } from '../solvers/index.js'
import { widthOf } from '../sparse/types.js'
import { type Method, type Sketch, samePreconditioner, withChoices } from './choices.js'
import { FAMILIES } from './prices.js'
import type { Situation } from './situation.js'

/** The parameters of a closer threshold factor. */
const CLOSE = { dropTol: 1e-5, fillFactor: 30 }
/** A shift that makes a singular matrix regular, and leaves its factor all but exact. */
const SINGULAR_SHIFT = 1e-10
/** GMRES restarts less often on an indefinite matrix, where a restart loses most. Its basis takes at most this share of memory. */
const LONG_RESTART = { steps: 100, share: 1 / 4 }

/** Why CG does not suit. */
const NOT_DEFINITE: Record<Situation['symmetry'], string> = {
  hermitian: 'not definite: its diagonal is not of one sign',
  symmetric: 'complex symmetric, and so not Hermitian',
  general: 'not symmetric or Hermitian',
}

interface Terms {
  /**
   * A `quick` method is so cheap to start that it is worth a try before a likelier one. A `singular` one follows a complete
   * factor that failed, and a `last` one may.
   */
  readonly role?: 'quick' | 'singular' | 'last'
}

export type Candidate = Method & Terms
type Draft = (Sketch & Terms) | false

export function listCandidates(situation: Situation, settings: Settings): Candidate[] {
  return drafts(situation, settings)
    .filter((draft) => draft !== false)
    .map((draft) => (gainsByLocality(draft, situation, settings) ? { reorder: 'rcm' as const, ...draft } : draft))
    .map((draft): Candidate => ({ role: draft.role, ...withChoices(draft, settings) }))
    .filter(
      (method, at, all) =>
        all.findIndex((other) => other.solver === method.solver && samePreconditioner(other, method)) === at,
    )
}

/** On a CPU, steps on a scattered mesh take twice as long. Coordinates tie the unknowns of a node to their places. */
function gainsByLocality({ precond, scale }: Sketch, { machine, profile }: Situation, settings: Settings): boolean {
  const free = settings.precond === 'auto' && settings.coordinates === undefined && !scale
  const iterates = FAMILIES[precond] === 'incomplete' || FAMILIES[precond] === 'multigrid'
  return free && iterates && machine.kind === 'cpu' && profile().scattered
}

function drafts(situation: Situation, settings: Settings): Draft[] {
  const { symmetry, diagonal } = situation
  const { solver, precond } = settings
  const definite = symmetry === 'hermitian' && diagonal === 'one sign' && settings.scale !== 'matching'
  const why = definite ? 'the matrix looks definite' : `the matrix is ${NOT_DEFINITE[symmetry]}`
  const otherwise = definite ? 'CG failed' : why

  if (precond !== 'auto') {
    if (solver !== 'auto') return [{ solver, precond, why: 'it was named' }]
    const [ilut, restart] = [precond === 'ilut', precond === 'schur' ? longRestart(situation) : undefined]
    return [
      definite && !restart && { solver: 'cg', precond, why, ...(ilut && { reorder: 'amd', scale: 'diagonal' }) },
      { solver: 'gmres', precond, restart, why: otherwise, ...(ilut && { reorder: 'amd', scale: 'matching' }) },
    ]
  }
  if (solver === 'auto') {
    return [...(definite ? definiteMethods('cg', why) : []), ...generalMethods(situation, undefined, otherwise)]
  }
  const suits = `it suits ${solver}`
  if (!SOLVERS[solver].hermitian) return generalMethods(situation, solver, suits)
  return definite || solver === 'cg' ? definiteMethods(solver, suits) : indefiniteMethods(situation, solver)
}

/** These keep the symmetry, for a solver that relies on it. */
function definiteMethods(solver: SolverName, why: string): Draft[] {
  return [
    { role: 'quick', solver, precond: 'jacobi', why: 'a few steps may spare a set-up' },
    { role: 'quick', solver, precond: 'ic0', why },
    multigrid(solver),
    ...thresholdFactors({ solver, precond: 'ilut', reorder: 'amd', scale: 'diagonal' }, 'more fill should save steps'),
    completeFactor(solver),
  ]
}

/** MINRES needs a definite preconditioner, which a scaling is whatever the signs on the diagonal. */
function indefiniteMethods(situation: Situation, solver: SolverName): Draft[] {
  return [scaledMinres(), saddlePoint(situation, solver), completeFactor(solver)]
}

function generalMethods(situation: Situation, named: SolverName | undefined, why: string): Draft[] {
  const { symmetry, diagonal, weakDiagonal } = situation
  const solver = named ?? 'gmres'
  const short = named ?? (symmetry === 'symmetric' ? 'cocg' : 'bicgstab')
  const role = diagonal === 'gaps' ? undefined : 'quick'
  const restart = symmetry === 'general' && diagonal === 'one sign' ? undefined : longRestart(situation)
  // Matching and dropping would spoil the symmetry that COCG relies on.
  const free = !SOLVERS[solver].symmetric
  const ilu0 = { solver, precond: 'ilu0', restart } as const
  // Where the diagonal will do, matching would only spoil the symmetry of the pattern, and so add fill.
  const factor = { solver, precond: 'ilut', reorder: 'amd', scale: weakDiagonal ? 'matching' : 'ruiz' } as const
  return [
    role && short !== solver
      ? { role, solver: short, precond: 'jacobi', why: 'a few steps may spare a set-up' }
      : false,
    symmetry === 'hermitian' && !named
      ? scaledMinres()
      : { role: 'last', solver, precond: 'jacobi', restart, why: 'it needs no factor' },
    { ...ilu0, role, solver: role ? short : solver, why },
    { ...ilu0, why: 'GMRES is steadier' },
    free && !role && { ...ilu0, scale: 'matching', why: 'matching fills the diagonal' },
    free && diagonal === 'one sign' && multigrid(solver),
    free && saddlePoint(situation, solver),
    ...(free ? thresholdFactors(factor, 'pivoting and more fill should save steps') : []),
    completeFactor(solver),
    { ...completeFactor(solver), role: 'singular', shift: SINGULAR_SHIFT, why: 'the matrix may be singular' },
  ]
}

function scaledMinres(): Draft {
  return { role: 'last', solver: 'minres', precond: 'none', scale: 'ruiz', why: 'it needs no factor' }
}

function multigrid(solver: SolverName): Draft {
  return { solver, precond: 'amg', why: 'its steps do not grow with a mesh' }
}

function saddlePoint(situation: Situation, solver: SolverName): Draft {
  const why = 'the matrix has the two fields of a saddle point'
  const able = situation.saddle && situation.machine.ranks === 1
  return able && { solver, precond: 'schur', restart: longRestart(situation), why }
}

function thresholdFactors(factor: Omit<Sketch, 'why'>, why: string): Draft[] {
  return [
    { ...factor, why },
    { ...factor, parameters: CLOSE, why: 'a closer factor should save steps' },
  ]
}

function completeFactor(solver: SolverName): Sketch {
  return { solver, precond: 'direct', why: 'a complete factor is within reach' }
}

function longRestart({ rows, field, machine: { capacity, ranks } }: Situation): number | undefined {
  const fits = LONG_RESTART.steps * rows * 8 * widthOf(field) <= LONG_RESTART.share * capacity * ranks
  return fits ? LONG_RESTART.steps : undefined
}
