"""Symmetric matrices for the solves. Each is its lower triangle, with zeros above, in LAPACK's Fortran order."""

import numpy as np
from scipy.linalg.blas import dsyrk, dtrmm
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri


def gram(rows: np.ndarray) -> np.ndarray:
    """The lower triangle of rows·rowsᵀ, in Fortran order as LAPACK wants it."""
    return dsyrk(1.0, rows.T, trans=1, lower=1)


def cholesky(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """The lower factor of matrix + ridge·I, written over the (Fortran-ordered) matrix."""
    matrix.ravel("F")[:: len(matrix) + 1] += ridge
    factor, failed = dpotrf(matrix, lower=1, clean=0, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return factor


def invert(factor: np.ndarray) -> np.ndarray:
    """Invert a lower triangle in place. By halves, since OpenBLAS multiplies triangles faster than it inverts them."""
    half = len(factor) // 2
    if half < 48:
        return dtrtri(factor, lower=1, overwrite_c=1)[0]
    top = factor[:half, :half] = invert(factor[:half, :half])
    bottom = factor[half:, half:] = invert(factor[half:, half:])
    factor[half:, :half] = dtrmm(-1.0, bottom, dtrmm(1.0, top, factor[half:, :half], side=1, lower=1), lower=1)
    return factor


def inverse_factor(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """L⁻¹, where LLᵀ = matrix + ridge·I."""
    return invert(cholesky(matrix.copy("F"), ridge))


def ridge_solve(matrix: np.ndarray, ridge: float, right: np.ndarray) -> np.ndarray:
    """(matrix + ridge·I)⁻¹·right."""
    return dpotrs(cholesky(matrix.copy("F"), ridge), right, lower=1)[0]


def degrees_of_freedom(matrix: np.ndarray, ridge: float) -> float:
    """tr(matrix·(matrix + ridge·I)⁻¹)."""
    inverse = inverse_factor(matrix, ridge).ravel("F")
    return len(matrix) - ridge * float(inverse.dot(inverse))
