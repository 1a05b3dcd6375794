// Who takes part in a race.
import type { Method } from '../../auto/choices.js'
import { leastCost, planMethods, situationOnCpu } from '../../auto/plan.js'
import type { Situation } from '../../auto/situation.js'
import {
  combinations,
  commaList,
  flagName,
  type Given,
  readValue,
  SPELLED_OPTIONS,
  settingsOf,
} from '../../options/command-line.js'
import { rtolOf } from '../../options/schema.js'
import { PARAMETERS, PRECONDITIONERS } from '../../preconditioners/index.js'
import { KrylovError } from '../../runtime/errors.js'
import type { Pacer } from '../../runtime/pacer.js'
import { SOLVERS } from '../../solvers/index.js'
import { analyse } from '../../sparse/analysis.js'
import { inspect } from '../../sparse/inspection.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { listDevices } from '../devices.js'

const MOST_ENTRIES = 1000

/** The values of each option that was given, by its flag. */
export type Lists = ReadonlyMap<string, readonly unknown[]>

/** Options that change the method take comma lists. Those that change the problem, or what counts as solved, do not. */
export function readLists(flags: Given): Lists {
  const lists = new Map<string, unknown[]>()
  for (const option of SPELLED_OPTIONS.filter(({ flag }) => flags[flag] !== undefined)) {
    const { flag, stage } = option
    const items = commaList(option, flags[flag])
    if (stage !== 'setup' && items.length > 1) {
      throw new KrylovError(
        'bad-option',
        `--${flag} takes one value, since all entries solve the same problem. \`krylov batch\` takes a list.`,
      )
    }
    lists.set(
      flag,
      items.map((item) => readValue(option, item)),
    )
  }
  if ([...lists.values()].reduce((count, items) => count * items.length, 1) > MOST_ENTRIES) {
    throw new KrylovError(
      'bad-option',
      `These lists make more than ${MOST_ENTRIES} entries. Shorten them, or use \`krylov batch\`.`,
    )
  }
  for (const given of combinations(lists)) settingsOf(given)
  return lists
}

/** The CPU, and each backend that has a GPU to run on. One that only stands in for a GPU cannot win. */
export async function usableBackends(): Promise<string[]> {
  const { devices } = await listDevices()
  const usable = devices.filter(({ usable, backend, kind }) => usable && (backend === 'cpu' || kind === 'gpu'))
  return [...new Set(usable.map(({ backend }) => backend))]
}

/** The options of each entry. The likeliest winner is first, as its time is what cuts the hopeless off. */
export async function listEntries(matrix: CsrMatrix, lists: Lists, pacer: Pacer): Promise<Given[]> {
  const analysis = analyse(matrix, await inspect(matrix, pacer))
  const methods = methodsFor(await situationOnCpu(matrix, analysis, settingsOf({}), pacer), lists)
  // An index means another device on each backend.
  const backends = lists.get('backend') ?? (lists.has('device') ? ['auto'] : await usableBackends())
  const others = combinations([...lists].filter(([flag]) => !['solver', 'precond', 'backend'].includes(flag)))
  const all = methods.flatMap((method) =>
    backends.flatMap((backend) => others.map((rest) => ({ ...method, backend, ...rest }))),
  )

  // Precisions differ in their default tolerance, and a race has one finishing line.
  const rtol = Math.min(...all.map((given) => rtolOf(settingsOf(given))))
  return withoutIdle(all.map((given) => (rtolOf(settingsOf(given)) === rtol ? given : { ...given, rtol })))
}

/**
 * What was named is raced as it is, and what was not is filled with all that suits the matrix and its partner. With
 * nothing named there would be too many pairs, so the automatic choice races with those that differ from it in one half.
 */
function methodsFor(situation: Situation, lists: Lists): Given[] {
  const definite = situation.symmetry === 'hermitian' && situation.diagonal === 'one sign'
  const complexSymmetric = situation.field === 'complex' && situation.symmetry === 'symmetric'
  const planFor = (solver: unknown): Method[] =>
    planMethods(situation, settingsOf({ solver }))
      .sort((a, b) => Number(a.trial) - Number(b.trial))
      .map(({ method }) => method)
  const firstChoice = (solver: unknown): Method => planFor(solver)[0]
  const solvers = Object.entries(SOLVERS).flatMap(([name, { hermitian, symmetric }]) => {
    const suits = symmetric ? complexSymmetric : definite || !hermitian
    return suits || planFor('auto').some(({ solver }) => solver === name) ? name : []
  })
  const partnersOf = (solver: unknown): unknown[] => {
    // A solver for Hermitian matrices needs a definite M, which the factors of an indefinite matrix are not.
    const needsDefinite = SOLVERS[firstChoice(solver).solver].hermitian
    const suited = Object.entries(PRECONDITIONERS).filter(([, { hermitian, sweeps }]) =>
      needsDefinite ? definite || !(hermitian || sweeps) : !hermitian,
    )
    const likely = planFor(solver).map(({ precond }) => precond)
    return lists.get('precond')?.slice() ?? [...likely, ...suited.map(([name]) => name)]
  }
  const pairsOf = (solver: unknown): Given[] => partnersOf(solver).map((precond) => ({ solver, precond }))

  if (!lists.has('solver') && !lists.has('precond')) {
    const lead = firstChoice('auto')
    const rivals = solvers.map((solver) => pairsOf(solver)[0])
    return [{ solver: 'auto', precond: 'auto' }, ...pairsOf(lead.solver), ...rivals]
  }
  return (lists.get('solver') ?? solvers)
    .flatMap(pairsOf)
    .map((pair) => ({ pair, cost: leastCost(situation, settingsOf(pair), 1) }))
    .sort((a, b) => a.cost - b.cost)
    .map(({ pair }) => pair)
}

/** Leaves out options that do nothing in an entry, so that it does not run once for each of their values. */
export function withoutIdle(entries: readonly Given[]): Given[] {
  const trimmed = entries.map((given) => {
    const { solver, precond, backend } = settingsOf(given)
    const builder = precond === 'auto' ? undefined : PRECONDITIONERS[precond]
    const idle = [
      solver !== 'auto' && !SOLVERS[solver].restarts && 'restart',
      !['auto', 'cpu'].includes(backend) && 'threads',
      builder && !builder.usesNearNullSpace && 'near-null-space',
      builder && !builder.usesFields && 'fields',
      ...Object.keys(PARAMETERS).map((name) => builder && !builder.parameters?.[name] && flagName(name)),
    ]
    return Object.fromEntries(Object.entries(given).filter(([flag]) => !idle.includes(flag)))
  })
  return [...new Map(trimmed.map((entry) => [JSON.stringify(entry), entry])).values()]
}
