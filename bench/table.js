// Turns a comparison's runs into Markdown for docs/performance.md.

export const millisecondsPerIteration = (run) => (1000 * run.seconds.solve) / run.iterations

export function median(runs, measure) {
  const sorted = runs.map(measure).sort((left, right) => left - right)
  const middle = (sorted.length - 1) / 2
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2
}

const threeDigits = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3))

/** The table's columns as [heading, cell]. A row is { spec, method, backend, theirs, ours }, the last two being runs. */
function columnsFor({ target, peer }) {
  const ofBoth = (heading, measure, format) => [
    `${heading} (${peer} / krylov)`,
    ({ theirs, ours }) => `${format(median(theirs, measure))} / ${format(median(ours, measure))}`,
  ]
  const speedUp = ({ theirs, ours }) =>
    median(theirs, millisecondsPerIteration) / median(ours, millisecondsPerIteration)
  const peakMegabytes = ({ ours }) => Math.max(...ours.map((run) => run.peakBytes)) / 1e6

  return [
    ['matrix', ({ spec }) => `\`${spec}\``],
    ['method', ({ method }) => method],
    ...(target === 'gpu' ? [['backend', ({ backend }) => `\`${backend}\``]] : []),
    ofBoth('iterations', (run) => run.iterations, String),
    ofBoth('ms per iteration', millisecondsPerIteration, threeDigits),
    ['speed-up', (row) => `${speedUp(row).toFixed(2)}×`],
    ofBoth('set-up seconds', (run) => run.seconds.setup, threeDigits),
    ...(target === 'cpu' ? [["krylov's peak MB", (row) => peakMegabytes(row).toFixed(0)]] : []),
  ]
}

function rowsOf({ specs, methods, backends, peer, runs }) {
  return specs.flatMap((spec) =>
    methods.flatMap((method) => {
      const runsBy = (name) =>
        runs.filter((run) => run.spec === spec && run.method === method && run.contender === name)
      return backends.map((backend) => ({ spec, method, backend, theirs: runsBy(peer), ours: runsBy(backend) }))
    }),
  )
}

function caption({ target, peer, backends, repeat, processor, node, runs }) {
  const firstBy = (name) => runs.find((run) => run.contender === name)
  const [theirs, ours] = [firstBy(peer), firstBy(backends[0])]
  // Each side names its own GPU, so that a backend which picked another device shows.
  const devices = backends.map((backend) => `\`${backend}\` on ${firstBy(backend).device}`).join(', ')
  const setting =
    target === 'cpu'
      ? `${theirs.version} and ${ours.version} (Node ${node}), each on one core of ${processor}`
      : `${theirs.version} on ${theirs.device}; ${ours.version} (Node ${node}), ${devices}; host ${processor}`
  return `${setting}. Times are medians of ${repeat}.`
}

export function markdownTable(comparison) {
  const columns = columnsFor(comparison)
  const lines = [
    columns.map(([heading]) => heading),
    columns.map(() => '---'),
    ...rowsOf(comparison).map((row) => columns.map(([, cell]) => cell(row))),
  ]
  return [caption(comparison), '', ...lines.map((cells) => `| ${cells.join(' | ')} |`)].join('\n')
}
