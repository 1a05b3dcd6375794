// Makes the command take its stderr for a terminal, and so show the progress bar there.
Object.assign(process.stderr, { isTTY: true, columns: 80, getWindowSize: () => [80, 24] })
