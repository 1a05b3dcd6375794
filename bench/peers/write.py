"""Writes a Matrix Market file with the pattern of a 7-point stencil. usage: write.py KIND MEGABYTES FILE

rows, columns and shuffled list random values of 16 or 17 digits in that order. symmetric lists the lower triangle of
such values by columns, as the SuiteSparse collection does. short lists the whole numbers of the Laplacian by rows.
"""

import sys

import numpy as np
import scipy.io
import scipy.sparse as sparse

kind, megabytes, path = sys.argv[1:]
if kind not in ["rows", "columns", "shuffled", "symmetric", "short"]:
    sys.exit(__doc__)
bytes_per_row = {"symmetric": 4 * 35, "short": 7 * 18}.get(kind, 7 * 35)
side = round((float(megabytes) * 1e6 / bytes_per_row) ** (1 / 3))
line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
A = sparse.kronsum(sparse.kronsum(line, line), line, format="csr")
A = (sparse.tril(A, format="csc") if kind == "symmetric" else A.tocsc() if kind == "columns" else A).tocoo()

random = np.random.default_rng(1)
if kind != "short":
    A.data *= random.uniform(0.5, 1.5, A.nnz)
if kind == "shuffled":
    order = random.permutation(A.nnz)
    A = sparse.coo_matrix((A.data[order], (A.row[order], A.col[order])), A.shape)
scipy.io.mmwrite(path, A, symmetry="symmetric" if kind == "symmetric" else "general")
