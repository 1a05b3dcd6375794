"""The CPU peer: PETSc on one core. Prints one line of JSON for each METHOD."""

import argparse
import itertools
import json
import platform
import re
import time

import numpy as np
from petsc4py import PETSc
from scipy.sparse import csr_array

RELATIVE_TOLERANCE = 1e-8
MAX_ITERATIONS = 10000
RESTART = 30

METHODS = ["cg+jacobi", "cg+ic0", "gmres+ilu0"]
PETSC_PRECONDITIONERS = {"jacobi": "jacobi", "ic0": "icc", "ilu0": "ilu"}

# (z, y, x) steps in lexicographic order, which leaves each row's columns sorted.
CUBE = list(itertools.product((-1, 0, 1), repeat=3))
STENCILS = {"poisson3d": [step for step in CUBE if np.abs(step).sum() <= 1], "poisson27": CUBE}


def generate(spec):
    """The matrix that `krylov generate SPEC` writes."""
    match = re.fullmatch(r"(poisson3d|poisson27):([1-9][0-9]*)", spec)
    if not match:
        raise argparse.ArgumentTypeError(f"{spec} is not poisson3d:N or poisson27:N")
    stencil, side = STENCILS[match[1]], int(match[2])
    rows = side**3

    # A border of -1 stands for the Dirichlet boundary: a neighbour there gets no entry.
    grid = np.pad(np.arange(rows, dtype=PETSc.IntType).reshape(side, side, side), 1, constant_values=-1)
    shifted = [grid[tuple(slice(1 + offset, 1 + offset + side) for offset in step)] for step in stencil]
    neighbours = np.stack(shifted, axis=-1).reshape(rows, len(stencil))
    inside = neighbours >= 0

    weights = np.array([len(stencil) - 1.0 if step == (0, 0, 0) else -1.0 for step in stencil])
    row_starts = np.pad(inside.sum(axis=1).cumsum(), (1, 0)).astype(PETSc.IntType)
    values = np.broadcast_to(weights, inside.shape)[inside]
    return csr_array((values, neighbours[inside], row_starts), shape=(rows, rows))


def configure(operator, solver, precond):
    """The textbook method, stopping on the residual of the system itself rather than the preconditioned one."""
    ksp = PETSc.KSP().create(PETSc.COMM_SELF)
    ksp.setOperators(operator)
    ksp.setType(solver)
    ksp.setNormType(PETSc.KSP.NormType.UNPRECONDITIONED)
    ksp.setTolerances(rtol=RELATIVE_TOLERANCE, atol=0, max_it=MAX_ITERATIONS)

    preconditioner = ksp.getPC()
    preconditioner.setType(PETSC_PRECONDITIONERS[precond])
    if precond != "jacobi":
        preconditioner.setFactorLevels(0)
        preconditioner.setFactorOrdering("natural")
        preconditioner.setFactorShift(PETSc.Mat.FactorShiftType.NONE)

    if solver == "gmres":
        ksp.setGMRESRestart(RESTART)
        ksp.setPCSide(PETSc.PC.Side.RIGHT)
        # Otherwise the basis is allocated piecemeal during the solve, and billed to the iterations.
        PETSc.Options().setValue("ksp_gmres_preallocate", True)
        ksp.setFromOptions()
    return ksp


def measure(matrix, method):
    solver, precond = method.split("+")
    rows = matrix.shape[0]
    b = matrix @ np.ones(rows)

    started = time.perf_counter()
    arrays = (matrix.indptr, matrix.indices, matrix.data)
    operator = PETSc.Mat().createAIJWithArrays(matrix.shape, arrays, comm=PETSc.COMM_SELF)
    x, rhs = operator.createVecs()
    rhs.setArray(b)
    ksp = configure(operator, solver, precond)
    ksp.setUp()
    prepared = time.perf_counter()
    ksp.solve(rhs, x)
    solved = time.perf_counter()

    return {
        "solver": solver,
        "precond": precond,
        "iterations": ksp.getIterationNumber(),
        "relativeResidual": np.linalg.norm(b - matrix @ x.getArray()) / np.linalg.norm(b),
        "rows": rows,
        "nonzeros": matrix.nnz,
        "seconds": {"setup": prepared - started, "solve": solved - prepared},
        "version": "PETSc {}.{}.{}".format(*PETSc.Sys.getVersion()),
        "device": f"one {platform.machine()} core",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix", metavar="SPEC", type=generate, help="poisson3d:N or poisson27:N")
    parser.add_argument("methods", metavar="METHOD", nargs="+", choices=METHODS, help=", ".join(METHODS))
    arguments = parser.parse_args()
    for method in arguments.methods:
        print(json.dumps(measure(arguments.matrix, method)), flush=True)


if __name__ == "__main__":
    main()
