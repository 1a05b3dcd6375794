// Runs the real command.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { expect } from 'vitest'

export const ENTRY = fileURLToPath(new URL('../../bin/run.js', import.meta.url))

/** Starts it. `ended` resolves to its exit code or signal, and all that it printed. */
export function start(args, { cwd = undefined, env = {}, input = '', launcher = [], entry = ENTRY } = {}) {
  const [program, ...rest] = [...launcher, process.execPath, entry, ...args.map(String)]
  const child = spawn(program, rest, {
    cwd,
    env: { ...process.env, FORCE_COLOR: undefined, ...env },
  })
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

/** The environment in which the command first runs one of the files in preloads/. */
export const preloading = (name) => ({ NODE_OPTIONS: `--import ${new URL(`preloads/${name}.js`, import.meta.url)}` })

/** Expects this exit code and error code, and the same message in the JSON and on stderr. */
export async function expectRefusal(args, exit, code, message, options = {}) {
  const result = await krylovJson(args, options)
  expect(result.json).toEqual({ error: { code, message: expect.stringMatching(message) } })
  expect(result).toMatchObject({ exit, stderr: `error: ${result.json.error.message}\n` })
  expect(result.stderr).not.toMatch(/^\s+at /m)
}
