import { readdirSync, rmSync, utimesSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { Lock } from '../../../src/workflows/batch/lock.js'
import { folderWith } from '../../commands/folder.js'

const REMOTE = 'all@another-node@1@42@7@x'
const refuse = ({ host }) => {
  throw new Error(`held on ${host}`)
}
const take = (folder, rest = {}) => Lock.take(folder, { subject: 'all', excludes: () => true, ...rest })

test('of many that come at once, one holds the lock at a time', async () => {
  const { cwd } = folderWith()
  const holders = []
  let inside = 0
  const visit = async () => {
    const lock = await take(cwd)
    holders.push(++inside)
    await new Promise((resolve) => setTimeout(resolve, 5))
    inside--
    await lock.release()
  }
  await Promise.all(Array.from({ length: 6 }, visit))
  expect(holders).toEqual([1, 1, 1, 1, 1, 1])
})

test('a holder on another machine is a rival while its heart beats', async () => {
  const { cwd, write } = folderWith({ [REMOTE]: '.' })
  const heart = setInterval(() => write(REMOTE, '.'), 20)
  onTestFinished(() => clearInterval(heart))
  await expect(take(cwd, { onRival: refuse })).rejects.toThrow('held on another-node')
  expect(readdirSync(cwd)).toEqual([REMOTE])
})

test('one that has fallen silent is waited out, and its lock removed', async () => {
  const { cwd, path } = folderWith({ [REMOTE]: '.' })
  const lastBeat = new Date(Date.now() - 29_500)
  utimesSync(path(REMOTE), lastBeat, lastBeat)
  const lock = await take(cwd, { onRival: refuse })
  expect(Date.now() - lastBeat.getTime()).toBeGreaterThan(29_900)
  expect(readdirSync(cwd)).not.toContain(REMOTE)
  await lock.release()
})

test.runIf(process.platform === 'linux')('a process that only inherited the id of a holder is no rival', async () => {
  const { cwd, write } = folderWith()
  const first = await take(cwd)
  const parts = readdirSync(cwd)[0].split('@')
  await first.release()
  write(parts.with(4, '1').join('@'), '.')
  await (await take(cwd, { onRival: refuse })).release()
  expect(readdirSync(cwd)).toEqual([])
})

test('a holder notices that its lock was taken away', async () => {
  const { cwd, path } = folderWith()
  const lock = await take(cwd)
  lock.confirm()
  rmSync(path(readdirSync(cwd)[0]))
  expect(() => lock.confirm()).toThrow('lost its lock')
  await lock.release()
})
