// The matrices that the suites with b = A·ones take, and when they count as solved.
import { basename } from 'node:path'
import { chooseSystems, isSystem, writeMissingFiles } from './applications/systems.js'
import { writeHubs } from './hubs.js'

const TOLERANCE = 1e-8

/** What krylov reads for a name on the command line. */
export async function sourceOf(name) {
  if (name === 'hubs') return writeHubs()
  if (!isSystem(name)) return name
  const { systems } = chooseSystems([name])
  await writeMissingFiles(systems)
  return systems[0].matrix
}

export const labelOf = (source) => `\`${basename(source).split('.')[0]}\``

/** A residual that is not finite arrives as null, which would compare as zero. */
export const isSolved = ({ relativeResidual }) => relativeResidual !== null && relativeResidual <= TOLERANCE
