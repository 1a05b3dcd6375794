const PREFIXES = ['', 'k', 'M', 'G', 'T']

/** A size for a message, such as `1.5 GB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(PREFIXES.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3))
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${PREFIXES[power]}B`
}
