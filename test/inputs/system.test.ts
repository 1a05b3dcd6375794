import { spawnSync } from 'node:child_process'
import { open } from 'node:fs/promises'
import { describe, expect, it, onTestFinished } from 'vitest'
import { writeVectorFile } from '../../src/formats/index.js'
import { generate } from '../../src/gallery/index.js'
import { loadSystem } from '../../src/inputs/system.js'
import { resolveOptions } from '../../src/options/schema.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { wholeShare } from '../../src/sparse/distributed/share.js'
import { scratch } from '../formats/helpers.js'

const { pathOf } = scratch()
const share = wholeShare(await generate('poisson2d:4', new Pacer()))
const load = (options, signal = undefined) => loadSystem(share, resolveOptions(options), signal)

describe.each(['nullSpace', 'nearNullSpace', 'coordinates', 'fields'])('the file of %s', (option) => {
  it('is read as the scalar option says', async () => {
    const values = new Float64Array(16).map((_, row) => (row % 2 ? 0 : row + 1))
    const [doubtful, plain] = [pathOf('values.petsc'), pathOf('values.mtx')]
    for (const path of [doubtful, plain]) await writeVectorFile(path, { field: 'real', values })
    await expect(load({ [option]: doubtful })).rejects.toThrow('give --scalar double')
    expect(await load({ [option]: doubtful, scalar: 'double' })).toEqual(await load({ [option]: plain }))
  })

  it.skipIf(process.platform === 'win32')('is given up at a signal, if it is a silent pipe', async () => {
    const path = pathOf(option)
    spawnSync('mkfifo', [path])
    const writer = await open(path, 'r+')
    onTestFinished(() => writer.close())
    await expect(load({ [option]: path }, AbortSignal.timeout(50))).rejects.toMatchObject({ code: 'interrupted' })
  })
})
