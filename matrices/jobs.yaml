# krylov batch matrices/jobs.yaml --out results --report results/report.html
#
# Keys are the flags of `krylov solve`. Inputs are relative to this file, and outputs to --out.
defaults:
  rtol: 1e-10
  time-limit: 60

jobs:
  # One system, and its solution as results/x.npy.
  - id: loaded
    matrix: poisson.mtx
    rhs: poisson-b.txt
    output: x.npy

  # A glob and a list multiply: four matrices, each with two preconditioners.
  - matrix: "*.mtx"
    solver: gmres
    precond: [jacobi, ilu0]
    history: "history/{id}.csv"

  # Two right-hand sides on one set-up of a generated matrix.
  - id: cube
    matrix: poisson3d:24
    rhs-expr: ["1", "sin(pi k / n)"]
    output: "{id}.txt"
