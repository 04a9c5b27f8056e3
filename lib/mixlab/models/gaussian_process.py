"""Gaussian process regression on standardised inputs and one standardised output.

cov(y, y') = Σ terms(x, x') + study·[same study] + batch·[same mix] + noise·[same row]

The batch variance is the error that all specimens of one mix share, and the study variance that of all mixes from one
laboratory. A prediction is for a new batch, so the first counts there as noise; so does the second, unless the study
is a known one. Parameters maximise the evidence (Rasmussen and Williams 2006, chapter 5).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular
from scipy.optimize import minimize

from mixlab.models.kernels import DEGREES, Term

CHUNK_ROWS = 128


class Prior(NamedTuple):
    """A term's log-normal prior: its median variance, its median length over √d, and the sd of a log length."""

    kind: str
    variance: float
    length: float = 1.0
    width: float = 2.0


class Search(NamedTuple):
    """How the parameters are sought."""

    noise: tuple[float, float]  # the median of the noise variance's prior, and the sd of its logarithm
    block_rows: int  # above this, the evidence is summed over blocks of neighbours, at a cost linear in n
    tolerance: float
    restart_rows: int  # so few rows often allow both a smooth and a wiggly reading, so start once near each


THOROUGH = Search((0.05, 3), 400, 1e-13, 100)
QUICK = Search((0.1, 1.5), 200, 1e-4, 0)


def in_chunks(function: Callable[[np.ndarray], np.ndarray], X: np.ndarray, size: int = CHUNK_ROWS) -> np.ndarray:
    """function(X), a few rows at a time, so that its working arrays stay in the processor's cache."""
    return np.concatenate([function(chunk) for chunk in np.split(X, range(size, len(X), size))])


@dataclass
class GaussianProcess:
    """A covariance, the rows (n, d) it is conditioned on, and the mix and any study (n,) of each row."""

    terms: list[Term]
    batch: float
    noise: float
    rows: np.ndarray
    mixes: np.ndarray
    study: float = 0.0
    studies: np.ndarray | None = None

    @classmethod
    def fit(
        cls,
        priors: Sequence[Prior],
        X: np.ndarray,
        y: np.ndarray,
        mixes: np.ndarray,
        studies: np.ndarray | None = None,
        search: Search = QUICK,
    ) -> tuple[GaussianProcess, float]:
        """The process with the most probable parameters, and its cost: −log(evidence × prior), less a constant.

        The priors pin what the data leave flat, so that every machine stops at the same point.
        """
        d = X.shape[1]
        # Per parameter: the median, the sd of its logarithm, the least, the most, and the shift of the second start.
        table: list[tuple[float, ...]] = []
        places = []
        for prior in priors:
            n_lengths = 0 if prior.kind in DEGREES else d
            places.append(slice(len(table), len(table) + n_lengths))
            table += [(prior.length * np.sqrt(d), prior.width, 0.03, 1e4, -1.5)] * n_lengths
            table.append((prior.variance, 2, 1e-4, 1e3, 0))
        batched = len(np.unique(mixes)) < len(mixes)
        if studies is not None:
            table.append((0.3, 1.5, 1e-6, 10, 0))
        if batched:
            table.append((0.03, 2, 1e-6, 10, 0))
        table.append((*search.noise, 1e-6, 10, 0))
        median, width, least, most, shift = np.array(table).T
        centre = np.log(median)
        blocks = blocks_of(X, search.block_rows)

        def process(theta: np.ndarray) -> GaussianProcess:
            values = np.exp(theta)
            terms = [Term(prior.kind, values[at.stop], values[at]) for prior, at in zip(priors, places, strict=True)]
            study = 0.0 if studies is None else values[places[-1].stop + 1]
            return cls(terms, values[-2] if batched else 0.0, values[-1], X, mixes, study, studies)

        def objective(theta: np.ndarray) -> tuple[float, np.ndarray]:
            whole = process(theta)
            values, gradients = zip(*(whole.on(b).negative_log_evidence(y[b]) for b in blocks), strict=True)
            away = (theta - centre) / width
            return sum(values) + away @ away / 2, sum(gradients) + away / width

        starts = [centre, centre + shift] if len(y) <= search.restart_rows else [centre]
        options = {"ftol": search.tolerance, "gtol": 1e-6, "maxcor": 30}
        bounds = np.log([least, most]).T
        fits = [minimize(objective, x, jac=True, method="L-BFGS-B", bounds=bounds, options=options) for x in starts]
        best = min(fits, key=lambda fit: fit.fun)
        return process(best.x), best.fun

    def on(self, rows: np.ndarray) -> Self:
        """The same covariance, conditioned on some of its rows."""
        studies = None if self.studies is None else self.studies[rows]
        return replace(self, rows=self.rows[rows], mixes=self.mixes[rows], studies=studies)

    def negative_log_evidence(self, y: np.ndarray) -> tuple[float, np.ndarray]:
        """½·yᵀK⁻¹y + ½·log|K|, and its gradient in the logarithms of the parameters.

        Their order is each term's lengths and variance, the study and batch variances unless zero, and the noise.
        """
        parts = [term.with_gradient(self.rows) for term in self.terms]
        factor = _cholesky(self._with_errors(sum((K for K, _ in parts), start=np.zeros(1))))
        weights = lapack.dpotrs(factor, y, lower=True)[0]
        lower = lapack.dpotri(factor, lower=True)[0]
        W = lower + lower.T - np.outer(weights, weights)
        W.flat[:: len(y) + 1] -= lower.diagonal()
        gradient = [slope for _, of_term in parts for slope in of_term(W)]
        gradient += [variance * W[same].sum() / 2 for variance, same in self._shared_errors()]
        gradient.append(self.noise * W.trace() / 2)
        return y @ weights / 2 + np.log(factor.diagonal()).sum(), np.array(gradient)

    def covariance(self, X: np.ndarray, studies: np.ndarray | None = None) -> np.ndarray:
        """The (m, n) covariances of new rows, from these studies or else new ones, with the process's own."""
        K = reduce(add, (term.between(X, self.rows) for term in self.terms))
        return K if studies is None else K + self.study * (studies[:, None] == self.studies)

    def matrix(self) -> np.ndarray:
        """K, the (n, n) covariances of the process's own results."""
        return self._with_errors(in_chunks(self.covariance, self.rows))

    def weights(self, y: np.ndarray) -> np.ndarray:
        """K⁻¹y, by which `mean` predicts."""
        return cho_solve((_cholesky(self.matrix()), True), y, check_finite=False)

    def mean(self, X: np.ndarray, weights: np.ndarray, studies: np.ndarray | None = None) -> np.ndarray:
        return self._from_covariances(lambda k: k @ weights, X, studies)

    def variance(self, X: np.ndarray, studies: np.ndarray | None = None) -> np.ndarray:
        """The variance of a test on a new batch at each row of X."""
        explained = self._from_covariances(lambda k: np.square(k @ self.whitener.T).sum(axis=1), X, studies)
        unexplained = sum(term.diagonal(X) for term in self.terms) + self.study - explained
        return np.maximum(unexplained, 0) + self.batch + self.noise

    @cached_property
    def whitener(self) -> np.ndarray:
        """L⁻¹, where K = L·Lᵀ. The rows explain |L⁻¹·k|² of the variance of a result whose covariances are k."""
        return solve_triangular(_cholesky(self.matrix()), np.eye(len(self.rows)), lower=True, check_finite=False)

    def leave_out(self, y: np.ndarray, groupings: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weights; then, for each grouping (n,), every row's mean and variance when its group g is left out.

        Nothing is refitted: with A = K⁻¹, the residuals of g are (A_gg)⁻¹·(A·y)_g and their covariance is (A_gg)⁻¹.
        """
        factor = _cholesky(self.matrix())
        weights = cho_solve((factor, True), y, check_finite=False)
        lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        variances = np.tile(1 / lower.diagonal(), (len(groupings), 1))  # right already for a group of one row
        means = y - weights * variances
        for groups, mean, variance in zip(groupings, means, variances, strict=True):
            labels, sizes = np.unique(groups, return_counts=True)
            for group in labels[sizes > 1]:
                rows = np.flatnonzero(groups == group)
                block = lower[np.ix_(rows, rows)]
                covariance = np.linalg.inv(block + block.T - np.diag(block.diagonal()))
                mean[rows], variance[rows] = y[rows] - covariance @ weights[rows], covariance.diagonal()
        return weights, means, variances

    def _from_covariances(
        self, function: Callable[[np.ndarray], np.ndarray], X: np.ndarray, studies: np.ndarray | None
    ) -> np.ndarray:
        def of_chunk(rows: np.ndarray) -> np.ndarray:
            return function(self.covariance(X[rows], None if studies is None else studies[rows]))

        return in_chunks(of_chunk, np.arange(len(X)))

    def _shared_errors(self) -> list[tuple[float, np.ndarray]]:
        """The study and batch variances unless zero, each with the (n, n) pairs of rows that share that error."""
        shared = (self.study, self.studies), (self.batch, self.mixes)
        return [(variance, labels[:, None] == labels) for variance, labels in shared if variance and labels is not None]

    def _with_errors(self, K: np.ndarray) -> np.ndarray:
        for variance, same in self._shared_errors():
            K[same] += variance
        K.flat[:: len(K) + 1] += self.noise
        return K


def _cholesky(K: np.ndarray) -> np.ndarray:
    """The lower factor, written over K."""
    return cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)


def blocks_of(X: np.ndarray, size: int) -> list[np.ndarray]:
    """Sets of neighbouring rows, none larger than `size`, by halving along the first principal axis."""
    if len(X) <= size:
        return [np.arange(len(X))]
    centred = X - X.mean(axis=0)
    # A factorial design has no first axis, and rounding would choose one. A slight tilt chooses for every machine.
    tilted = centred * (1 + 1e-4 * np.arange(X.shape[1]))
    axis = np.linalg.eigh(tilted.T @ tilted)[1][:, -1]
    along = centred @ axis * np.sign(axis[np.abs(axis).argmax()])
    halves = np.array_split(np.argsort(along.round(8), kind="stable"), 2)
    return [half[block] for half in halves for block in blocks_of(X[half], size)]
