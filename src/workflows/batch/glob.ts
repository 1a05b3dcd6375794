// Globs that tell what each * matched. Nothing else is special, so brackets in the names of files need no escaping.
import { type Dirent, readdirSync, statSync } from 'node:fs'
import { join, normalize, parse, resolve, sep } from 'node:path'
import { orNothing } from './or-nothing.js'

/** A_2 before A_10, on every machine alike. */
const ORDER = new Intl.Collator('en', { numeric: true })

interface Match {
  readonly name: string
  readonly captures: string[]
}

/** The files that match, from the folder `base`. `**` is any depth of folders. As in a shell, hidden names are left out. */
export function glob(pattern: string, base: string): Match[] {
  const whole = normalize(pattern)
  const { root } = parse(whole)
  const parts = whole.slice(root.length).split(sep)
  if (parts.at(-1) === '**') parts.push('*')
  const list = (folder: string): Dirent[] =>
    orNothing(() => readdirSync(resolve(base, folder), { withFileTypes: true })) ?? []
  const foldersIn = (top: string, below = ''): string[] => [
    below,
    ...list(join(top, below))
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
      .flatMap((entry) => foldersIn(top, join(below, entry.name))),
  ]
  const step = (folder: string, part: string): Match[] => {
    if (part === '**') return foldersIn(folder).map((name) => ({ name, captures: [name || '.'] }))
    if (!part.includes('*')) return [{ name: part, captures: [] }]
    const literals = part.split(/\*+/).map((literal) => literal.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'))
    const expression = new RegExp(`^${part.startsWith('.') ? '' : '(?!\\.)'}${literals.join('(.*)')}$`, 's')
    return list(folder).flatMap(({ name }) => {
      const match = expression.exec(name)
      return match ? [{ name, captures: match.slice(1) }] : []
    })
  }

  let found: Match[] = [{ name: root, captures: [] }]
  for (const part of parts) {
    found = found.flatMap((above) =>
      step(above.name, part).map(({ name, captures }) => ({
        name: join(above.name, name),
        captures: [...above.captures, ...captures],
      })),
    )
  }
  return found
    .filter(({ name }) => orNothing(() => !statSync(resolve(base, name)).isDirectory()))
    .sort((a, b) => ORDER.compare(a.name, b.name))
}
