"""Prints peer-counts.json: the iterations that PETSc and SciPy take on the examples in matrices/, with b = A·ones."""
import json
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse.linalg as sla
from petsc4py import PETSc

RTOL = 1e-8
PETSC_RUNS = [
    ("convection", "fgmres", {"precond": "ilu0"}, "-pc_type ilu"),
    ("poisson", "fgmres", {"precond": "jacobi"}, "-pc_type jacobi"),
    ("convection", "bcgs", {"precond": "none"}, "-pc_type none"),
    ("convection", "bcgs", {"precond": "ilu0"}, "-pc_type ilu"),
    ("poisson", "bcgs", {"precond": "ilu0"}, "-pc_type ilu"),
    ("poisson", "cg", {"precond": "ssor"}, "-pc_type sor -pc_sor_symmetric"),
    ("poisson", "cg", {"precond": "ssor", "omega": 1.6}, "-pc_type sor -pc_sor_symmetric -pc_sor_omega 1.6"),
    ("convection", "gmres", {"precond": "ssor", "omega": 1.2}, "-pc_type sor -pc_sor_symmetric -pc_sor_omega 1.2"),
    ("poisson", "cg", {"precond": "iluk"}, "-pc_type icc -pc_factor_levels 1"),
    ("poisson", "cg", {"precond": "iluk", "fillLevel": 3}, "-pc_type icc -pc_factor_levels 3"),
    ("convection", "gmres", {"precond": "iluk", "fillLevel": 2}, "-pc_type ilu -pc_factor_levels 2"),
    ("poisson", "gmres", {"precond": "ilu0", "reorder": "rcm"}, "-pc_type ilu -pc_factor_mat_ordering_type rcm"),
]
SCIPY_RUNS = [
    ("helmholtz", "bicgstab", "jacobi"),
    ("poisson", "minres", "none"),
    ("elasticity", "minres", "jacobi"),
]


def system(name):
    A = scipy.io.mmread(Path(__file__).parents[2] / "matrices" / f"{name}.mtx", spmatrix=False).tocsr()
    return A, A @ np.ones(A.shape[0])


def by_petsc(name, solver, options, flags):
    A, b = system(name)
    matrix = PETSc.Mat().createAIJ(A.shape, csr=(A.indptr, A.indices, A.data))
    ksp = PETSc.KSP().create()
    side = "" if solver == "cg" else "-ksp_pc_side right"
    for key in PETSc.Options().getAll():
        PETSc.Options().delValue(key)
    PETSc.Options().insertString(f"-ksp_type {solver} -ksp_rtol {RTOL} -ksp_norm_type unpreconditioned {side} {flags}")
    ksp.setOperators(matrix)
    ksp.setFromOptions()
    ksp.solve(PETSc.Vec().createWithArray(b), matrix.createVecRight())
    assert ksp.is_converged
    ours = {"solver": "bicgstab" if solver == "bcgs" else solver, **options}
    return {"peer": "PETSc", "matrix": name, "options": ours, "iterations": ksp.its}


def by_scipy(name, solver, precond):
    """SciPy's MINRES has its own stopping rule, so the count is that of the first iterate that meets ours."""
    A, b = system(name)
    M = scipy.sparse.diags_array(1 / A.diagonal()) if precond == "jacobi" else None
    met = []
    getattr(sla, solver)(A, b, M=M, rtol=1e-14, callback=lambda x: met.append(np.linalg.norm(b - A @ x) <= RTOL * np.linalg.norm(b)))
    return {"peer": "SciPy", "matrix": name, "options": {"solver": solver, "precond": precond}, "iterations": met.index(True) + 1}


print(json.dumps([by_petsc(*run) for run in PETSC_RUNS] + [by_scipy(*run) for run in SCIPY_RUNS]))
