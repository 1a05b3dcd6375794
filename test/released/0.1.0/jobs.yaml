defaults: { rtol: 1e-10, backend: cpu, threads: 1 }
jobs:
  - { id: ic0, matrix: A.mtx, rhs: b.txt, precond: ic0, output: "{id}.txt" }
  - { id: jacobi, matrix: A.mtx, rhs: b.txt, precond: jacobi, output: "{id}.npy" }
  - { id: short, matrix: "poisson2d:5", max-iter: 1, solver: cg, precond: none, output: "{id}.csv" }
  - { id: steps, matrix: "poisson2d:4", history: "{id}.csv" }
  - { id: complex, matrix: "helmholtz2d:3", rhs-expr: k, output: "{id}.mtx.gz" }
  - absent.mtx
