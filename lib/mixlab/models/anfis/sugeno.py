"""A Takagi-Sugeno fuzzy system, in the factored form that never lists its rules.

Here x is (inputs, rows), scaled to [0, 1], and y is standardised.
"""

from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist
from sklearn.utils import gen_batches

from mixlab.models.anfis.consequents import LeastSquares
from mixlab.models.anfis.partitions import Partition


def terms(x: np.ndarray) -> np.ndarray:
    """What a first-order consequent multiplies: 1, then each input measured from the middle of its range."""
    return np.concatenate([np.ones((1, x.shape[1])), x - 0.5])


@dataclass(frozen=True)
class Premises:
    """What turns inputs into the factors of the least-squares problem."""

    partition: Partition
    order: int
    smoothing: float
    mixing: np.ndarray  # (members, members): the root of the prior correlation between their consequents

    @classmethod
    def start(cls, partition: Partition, order: int, smoothing: float) -> Self:
        """Before any row is seen, rules whose centres are s apart have consequents correlated by smoothing^(s²)."""
        correlations = (smoothing ** cdist(at, at, "sqeuclidean") for at in partition.by_group(partition.centres))
        roots = (np.linalg.cholesky(each + 1e-6 * smoothing * np.eye(len(each))).T for each in correlations)
        return cls(partition, order, smoothing, block_diag(*roots))

    def factors(self, x: np.ndarray, degrees: np.ndarray) -> list[np.ndarray]:
        factors = self.partition.by_group(self.mixing @ degrees)
        if self.order == 1:
            factors.append(terms(x))
        return factors

    def descent(self, x: np.ndarray, degrees: np.ndarray, problem: LeastSquares) -> np.ndarray:
        """The gradient of −loss / 2 by the membership parameters."""
        pull = np.concatenate(list(islice(problem.pulls(), len(self.partition.sizes))))  # stops short of the terms
        return self.partition.gradient(x, degrees, self.mixing.T @ pull)


@dataclass(frozen=True)
class Sugeno:
    """A fitted system. Each rule's consequent is a trend common to all rules plus its own, penalised, departure."""

    premises: Premises
    solved: LeastSquares
    trend: np.ndarray  # multiplies the first of `terms`, or all of them

    def predict(self, x: np.ndarray) -> np.ndarray:
        predicted = self.trend @ terms(x)[: len(self.trend)]
        row_size = len(self.solved.solution) + self.premises.partition.inputs.size
        for rows in gen_batches(x.shape[1], max(1, 2**20 // row_size)):
            degrees = self.premises.partition.degrees(x[:, rows].clip(0, 1))
            predicted[rows] += self.solved.predict(self.premises.factors(x[:, rows], degrees))
        return predicted

    def consequents(self) -> np.ndarray:
        """Each rule's coefficients of `terms`, (rules, terms); the last group's member changes fastest."""
        partition, weights = self.premises.partition, self.solved.weights()
        rules_before = 1
        for start, size in zip(partition.starts, partition.sizes, strict=True):
            root = self.premises.mixing[start : start + size, start : start + size]
            weights = root.T @ weights.reshape(rules_before, size, -1)
            rules_before *= size
        weights = weights.reshape(partition.n_rules, -1)
        weights[:, : len(self.trend)] += self.trend
        return weights
