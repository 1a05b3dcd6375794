const PREFIXES = ['', 'k', 'M', 'G', 'T']

/** A size for a message, such as `1.5 GB`. */
export function formatBytes(bytes: number): string {
  // Rounding comes first, since it may carry over into the next unit.
  const rounded = Number(bytes.toPrecision(3))
  const power = Math.min(PREFIXES.length - 1, Math.floor(Math.log10(Math.max(1, rounded)) / 3))
  return `${rounded / 1000 ** power} ${PREFIXES[power]}B`
}
