"""Reads files with SciPy, NumPy and PETSc, and prints the arrays of each in hexadecimal.

usage: read-back.py matrix|vector FILE...
"""

import json
import sys

import numpy as np
import scipy.io
import scipy.sparse as sparse
from petsc4py import PETSc


def numbers(path):
    with open(path) as file:
        has_header = file.read(1).isalpha()
    return np.loadtxt(path, delimiter="," if path.endswith(".csv") else None, skiprows=int(has_header), ndmin=2)


def joined(columns):
    return np.ascontiguousarray(columns).view(complex if columns.shape[1] == 2 else float).ravel()


def matrix(path):
    if path.endswith(".npz"):
        return sparse.load_npz(path)
    if path.endswith(".npy"):
        return sparse.csr_matrix(np.load(path))
    if path.endswith(".petsc"):
        loaded = PETSc.Mat().load(PETSc.Viewer().createBinary(path))
        return sparse.csr_matrix(loaded.getValuesCSR()[::-1], shape=loaded.getSize())
    if ".mtx" in path:
        return scipy.io.mmread(path, spmatrix=False).tocsr()
    table = numbers(path)
    return sparse.csr_matrix((joined(table[:, 2:]), table[:, :2].T.astype(int) - 1))


def vector(path):
    if path.endswith(".npz"):
        return np.load(path)["x"]
    if path.endswith(".npy"):
        return np.load(path)
    if path.endswith(".petsc"):
        return PETSc.Vec().load(PETSc.Viewer().createBinary(path)).getArray().copy()
    return scipy.io.mmread(path, spmatrix=False) if ".mtx" in path else joined(numbers(path))


def arrays(kind, path):
    if kind == "vector":
        return [vector(path)]
    A = matrix(path)
    return [A.indptr.astype(np.int32), A.indices.astype(np.int32), A.data]


kind, *paths = sys.argv[1:]
print(json.dumps({path: [array.tobytes().hex() for array in arrays(kind, path)] for path in paths}))
