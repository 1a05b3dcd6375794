// Runs the real command.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

const ENTRY = fileURLToPath(new URL('../../bin/run.js', import.meta.url))

/** Starts it. `ended` resolves to its exit code or signal, and all that it printed. */
export function start(args, { cwd = undefined, env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [ENTRY, ...args.map(String)], { cwd, env: { ...process.env, ...env } })
  const printed = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text
    })
  }
  // The command may end without reading its input.
  child.stdin.on('error', () => {})
  if (input !== null) child.stdin.end(input)
  return { child, ended: once(child, 'close').then(([exit, signal]) => ({ exit, signal, ...printed })) }
}

export function krylov(args, options = {}) {
  return start(args, options).ended
}

/** The same with `--json`, and the document parsed. */
export async function krylovJson(args, options = {}) {
  const result = await krylov([...args, '--json'], options)
  return { ...result, json: JSON.parse(result.stdout) }
}
