import { expect, it } from 'vitest'
import { failureOf, readMatrixFile, scratch } from './helpers.js'
import { SAMPLES } from './samples.js'

const { fileOf } = scratch()

it('reads a MATLAB 7.3 file after thousands of damaged ones', async () => {
  const bytes = Buffer.from(SAMPLES['complex-v73.mat'])
  const [whole, cutOff] = [fileOf(bytes, 'whole'), fileOf(bytes.subarray(0, bytes.length / 2), 'cut')]
  const expected = await readMatrixFile(whole)
  for (let turn = 1; turn <= 3000; turn++) {
    expect((await failureOf(readMatrixFile(cutOff))).message).toContain('damaged or cut off')
    if (turn % 100 === 0) expect(await readMatrixFile(whole)).toEqual(expected)
  }
})
