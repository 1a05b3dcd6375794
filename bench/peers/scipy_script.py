"""What a SciPy user would write: scipy_script.py A.mtx x.mtx solves for b = A·ones."""

import sys

import numpy as np
from scipy.io import mmread, mmwrite
from scipy.sparse.linalg import cg

A = mmread(sys.argv[1]).tocsr()
x, failure = cg(A, A @ np.ones(A.shape[0]), rtol=1e-8)
mmwrite(sys.argv[2], x.reshape(-1, 1))
sys.exit(failure != 0)
