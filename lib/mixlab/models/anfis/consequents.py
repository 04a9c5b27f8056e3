"""The THEN side of fuzzy rules: ridge least squares on features that are a Kronecker product.

A row's features are the Kronecker product of its columns in `factors`, each (width, rows). With Φ those features and
Q an orthonormal basis (terms, rows) of a trend that is not penalised, both forms minimise

    |y − Qᵀ·trend − Φᵀ·w|² + ridge·|w|².

`Primal` solves for w. `Gram` solves for one number per row, using ΦᵀΦ = F₁ᵀF₁ ∘ F₂ᵀF₂ ∘ …, and never forms Φ.
Symmetric matrices are in Fortran order, for LAPACK to work on in place, and only their lower triangles are valid.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import reduce
from operator import imul

import numpy as np
from scipy.linalg.blas import dsymm, dsymv, dsyr2k, dsyrk
from scipy.linalg.lapack import dposv, dpttrf, dsytrd

from mixlab.models.anfis.kronecker import Block, kronecker

RIDGES = np.logspace(3, -9, 49)  # the candidates, as multiples of `ridge_unit`
ROWS_TO_SPARE = 4  # per consequent; above it the ridge is chosen by leave-one-out
BLOCK_WIDTH = 25  # up to here, merging factors costs less than one more rows × rows product


def ridge_unit(factors: list[np.ndarray]) -> float:
    """The mean squared length of a row's features: at this ridge, the prior expects as much noise as signal."""
    return float(np.prod([(factor**2).sum(0) for factor in factors], axis=0).mean())


def ridge_path(matrix: np.ndarray, right: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    """rightᵀ·(matrix + ridge·I)⁻¹·right and log det(I + matrix / ridge) for each ridge, as two rows.

    Bordered by `right`, the matrix is made tridiagonal by a rotation that turns `right` onto the first axis. That is
    a quarter of the work of an eigendecomposition, and leaves each ridge a tridiagonal factorisation. Taken from the
    far end, its last pivot is the reciprocal of the one entry of the inverse that is needed.
    """
    bordered = np.zeros((len(right) + 1, len(right) + 1), order="F")
    bordered[1:, 0], bordered[1:, 1:] = right, matrix
    _, diagonal, beside, _, _ = dsytrd(bordered, lower=True, lwork=16 * len(bordered), overwrite_a=True)
    diagonals = diagonal[:0:-1] + ridges[:, None]
    links = np.tile(np.append(beside[:0:-1], 0), len(ridges))  # the zeros keep the ridges apart in one long system
    pivots = dpttrf(diagonals.ravel(), links[:-1])[0].reshape(diagonals.shape)
    return np.array([beside[0] ** 2 / pivots[:, -1], np.log(pivots / ridges[:, None]).sum(1)])


class LeastSquares(ABC):
    """The problem for one set of memberships. `solve` sets `residuals`, `loss` and `misfit`."""

    right: np.ndarray  # of the normal equations

    def __init__(self, factors: list[np.ndarray], basis: np.ndarray, y: np.ndarray) -> None:
        self.factors, self.basis = factors, basis
        self.y = y - (basis @ y) @ basis
        self.freedom = len(y) - len(basis)
        self._solved_at: float | None = None

    def solve(self, ridge: float) -> None:
        """Solve at this ridge, raised tenfold for as long as round-off makes the matrix singular."""
        if ridge == self._solved_at:
            return
        self._solved_at = ridge
        while True:
            matrix = self._matrix()
            matrix.ravel("F")[:: len(matrix) + 1] += ridge
            root, self.solution, failed = dposv(matrix, self.right, lower=True, overwrite_a=True)
            if not failed:
                break
            ridge *= 10
        self.residuals, length = self._residuals_and_length(ridge)
        self.loss = float(self.residuals @ self.residuals + ridge * length)
        self.misfit = float(self._misfit(self.loss, np.log(root.diagonal() ** 2 / ridge).sum()))

    def choose_ridge(self, given: float | None) -> tuple[float, float]:
        """The least misfit and the ridge to use: the given one, or the best candidate."""
        ridges = RIDGES * ridge_unit(self.factors)
        if given is not None:
            ridge = max(given, float(ridges[-1]))  # zero stands for the limit, the solution of least length
            self.solve(ridge)
            return self.misfit, ridge
        quadratics, log_determinants = ridge_path(self._matrix(), self.right, ridges)
        misfits = self._misfit(self._losses(quadratics, ridges), log_determinants)
        scores = self._ridge_scores(misfits, ridges)
        # Where the rows cannot tell two ridges apart, take the larger.
        return float(misfits.min()), float(ridges[np.argmax(scores < scores.min() + 1e-3)])

    def _ridge_scores(self, misfits: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        """What the chosen ridge minimises."""
        return misfits

    def _misfit(self, loss: np.ndarray | float, log_determinant: np.ndarray) -> np.ndarray:
        """−2·log evidence up to a constant, with the trend integrated out and the noise at its likeliest."""
        return self.freedom * np.log(np.maximum(loss, 1e-14 * len(self.y))) + log_determinant

    @abstractmethod
    def _matrix(self) -> np.ndarray:
        """The matrix of the normal equations, with the trend projected out, for the caller to overwrite."""

    @abstractmethod
    def _residuals_and_length(self, ridge: float) -> tuple[np.ndarray, float]:
        """The residuals and |w|²."""

    @abstractmethod
    def _losses(self, quadratics: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        """The loss for each ridge, from the first result of `ridge_path`."""

    @abstractmethod
    def pulls(self) -> Iterator[np.ndarray]:
        """The gradient of −loss / 2 by each factor in turn."""

    @abstractmethod
    def fitted(self) -> np.ndarray:
        """Φᵀ·w for the training rows."""

    @abstractmethod
    def weights(self) -> np.ndarray:
        """w, (features,)."""

    @abstractmethod
    def predict(self, factors: list[np.ndarray]) -> np.ndarray:
        """Φᵀ·w for other rows."""

    def forget(self) -> None:
        """Drop what prediction does not need, which is most of the memory."""
        self.__dict__ = {name: self.__dict__[name] for name in ("factors", "solution")}


class Primal(LeastSquares):
    """One equation per consequent."""

    def __init__(self, factors: list[np.ndarray], basis: np.ndarray, y: np.ndarray) -> None:
        super().__init__(factors, basis, y)
        self.block = Block(*factors)
        self.features = (self.block.product @ basis.T) @ -basis  # Φ less its trend, in one array of that size
        self.features += self.block.product
        self.matrix, self.right = self.features @ self.features.T, self.features @ self.y

    def _matrix(self) -> np.ndarray:
        return self.matrix.copy().T

    def _residuals_and_length(self, ridge: float) -> tuple[np.ndarray, float]:
        return self.y - self.solution @ self.features, self.solution @ self.solution

    def _losses(self, quadratics: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        return self.y @ self.y - quadratics

    def _ridge_scores(self, misfits: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        """With rows to spare, the closed-form leave-one-out error: unlike the evidence it does not trust the prior."""
        if len(self.y) <= ROWS_TO_SPARE * len(self.matrix):
            return misfits
        values, vectors = np.linalg.eigh(self.matrix)
        rotated, inverses = vectors.T @ self.features, 1 / (values.clip(0) + ridges[:, None])
        residuals = self.y - (inverses * (self.right @ vectors)) @ rotated
        leverages = (self.basis**2).sum(0) + inverses @ rotated**2
        errors = residuals / np.maximum(1 - leverages, 1e-6)
        return len(self.y) * np.log((errors**2).mean(1) + 1e-14)

    def pulls(self) -> Iterator[np.ndarray]:
        yield from self.block.pull_back(np.outer(self.solution, self.residuals))

    def fitted(self) -> np.ndarray:
        return self.solution @ self.block.product

    def weights(self) -> np.ndarray:
        return self.solution

    def predict(self, factors: list[np.ndarray]) -> np.ndarray:
        return self.solution @ reduce(kronecker, factors)


class Gram(LeastSquares):
    """One equation per row: w = Φ·solution."""

    def __init__(self, factors: list[np.ndarray], basis: np.ndarray, y: np.ndarray) -> None:
        super().__init__(factors, basis, y)
        self.blocks = [Block(factors[0])]
        for factor in factors[1:]:
            if len(self.blocks[-1].product) * len(factor) > BLOCK_WIDTH:
                self.blocks.append(Block(factor))
            else:
                self.blocks[-1].merge(factor)
        self.right = self.y
        # Fresh memory of this size is slow to touch, so every step shares one spare matrix.
        self.gram, self.spare = np.empty((2, len(y), len(y))).mT
        self._block_gram(self.blocks[0], self.gram)
        for block in self.blocks[1:]:
            self.gram *= self._block_gram(block, self.spare)

    @staticmethod
    def _block_gram(block: Block, out: np.ndarray) -> np.ndarray:
        out.fill(1e-30)  # off zero, for `pulls` to divide by
        return dsyrk(1, block.product.T, 1, out, lower=True, overwrite_c=True)

    def _matrix(self) -> np.ndarray:
        """The trend is projected out of both sides of K = ΦᵀΦ at once, as K − QᵀA − AᵀQ with A = QK − (QKQᵀ)Q / 2."""
        along = dsymm(1, self.gram, self.basis.T, lower=True).T
        along -= (along @ self.basis.T / 2) @ self.basis
        self.spare[:] = self.gram
        return dsyr2k(-1, self.basis.T, along.T, 1, self.spare, lower=True, overwrite_c=True)

    def _residuals_and_length(self, ridge: float) -> tuple[np.ndarray, float]:
        self.solution -= (self.basis @ self.solution) @ self.basis
        residuals = ridge * self.solution
        return residuals, self.solution @ (self.y - residuals)

    def _losses(self, quadratics: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        return ridges * quadratics

    def pulls(self) -> Iterator[np.ndarray]:
        widths = [len(block.product) for block in self.blocks]
        if len(widths) > 1 and math.prod(widths) < sum(widths) * len(self.y):  # w is small enough to work from
            return self._pulls_from_weights()
        return self._pulls_by_division()

    def _pulls_from_weights(self) -> Iterator[np.ndarray]:
        """With Φ as the product of two halves, w is a matrix that turns each half into the pull on the other."""
        if len(self.blocks) == 2:
            first, second = self.blocks
        else:
            widths = [len(factor) for factor in self.factors]
            half = min(range(1, len(widths)), key=lambda k: math.prod(widths[:k]) + math.prod(widths[k:]))
            first, second = Block(*self.factors[:half]), Block(*self.factors[half:])
        weights = (first.product * self.solution) @ second.product.T
        yield from first.pull_back(weights @ second.product * self.residuals)
        yield from second.pull_back(weights.T @ first.product * self.residuals)

    def _pulls_by_division(self) -> Iterator[np.ndarray]:
        """ΦᵀΦ divided by one block's Gram matrix is that of all the others."""
        for block in self.blocks:
            others = np.divide(self.gram, self._block_gram(block, self.spare), out=self.spare)
            pull = dsymm(1, others, (block.product * self.solution).T, lower=True).T
            yield from block.pull_back(pull * self.residuals)

    def fitted(self) -> np.ndarray:
        return dsymv(1, self.gram, self.solution, lower=True)

    def weights(self) -> np.ndarray:
        half = len(self.factors) // 2  # by halves, so that Φ is not formed
        left = reduce(kronecker, self.factors[:half], self.solution[None])
        right = reduce(kronecker, self.factors[half:])
        return (left @ right.T).ravel()

    def predict(self, factors: list[np.ndarray]) -> np.ndarray:
        grams = (ours.T @ theirs for ours, theirs in zip(self.factors, factors, strict=True))
        return self.solution @ reduce(imul, grams)


def least_squares(factors: list[np.ndarray], basis: np.ndarray, y: np.ndarray) -> LeastSquares:
    """The problem in whichever form has fewer equations."""
    n_features = math.prod(map(len, factors))
    return Gram(factors, basis, y) if n_features > len(y) else Primal(factors, basis, y)
