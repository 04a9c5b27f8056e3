"""How far a new test may lie from a chosen model's prediction."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from mixlab.lab.model.chosen.forms import Form, Polynomial
from mixlab.lab.model.chosen.runs import Runs
from mixlab.lab.model.intervals import calibration
from mixlab.models.scaling import Scale
lazy from mixlab.evaluation.splits import Folds

RIDGE = 0.01  # keeps the leverage finite along a direction that the tested rows never vary


@dataclass
class Spread:
    """The standard deviation of a new test: √(scatter²·(1 + leverage) + (drift·beyond)²).

    The leverage is gᵀ·precision·g, where g is a surface's own products, or else 1 and the scaled nodes. Held-out errors
    set the scatter, and vouch for the model within the tested ranges and within `reach` of a tested row. A row is
    `beyond` by the more that it exceeds either, and each half of a range adds one standard deviation of the results.
    """

    offset: np.ndarray  # scaled = (u − offset) / width, which is −1 … 1 over the tested rows
    width: np.ndarray
    tested: np.ndarray  # the distinct tested rows, scaled
    precision: np.ndarray
    scatter: float
    reach: float
    drift: float

    @classmethod
    def calibrate(
        cls, form: Form, U: np.ndarray, y: np.ndarray, errors: np.ndarray, folds: Folds, n_groups: int
    ) -> Self:
        """From each row's error when its fold was held out; `n_groups` of the rows are independent."""
        scale = Scale.range(U)
        scaled, basis = scale.apply(U), _basis(form, U, scale)
        standardised, distances = [], []
        for train, test in folds:
            standardised.append(errors[test] / np.sqrt(1 + _leverage(basis[test], _precision(basis[train]))))
            distances.append(KDTree(scaled[train]).query(scaled[test])[0])
        sizes = np.concatenate(standardised)
        typical = max(float(np.sqrt(np.mean(sizes**2))), 1e-9 * (np.abs(y).max() or 1))
        scatter = max(typical * calibration(sizes / typical, n_groups), _repeatability(U, y))
        reach = float(np.quantile(np.concatenate(distances), 0.9))
        return cls(*scale, np.unique(scaled, axis=0), _precision(basis), scatter, reach, float(y.std()))

    def of(self, form: Form, U: np.ndarray) -> np.ndarray:
        scale = Scale(self.offset, self.width)
        leverage = _leverage(_basis(form, U, scale), self.precision)
        scaled = scale.apply(U)
        past_ranges = np.linalg.norm(np.maximum(np.abs(scaled) - 1, 0), axis=1)
        beyond = np.maximum(self._tree.query(scaled)[0] - self.reach, past_ranges)
        return np.hypot(self.scatter * np.sqrt(1 + leverage), self.drift * beyond)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.tested)


def _repeatability(U: np.ndarray, y: np.ndarray) -> float:
    """The pooled standard deviation of results at one setting, which no model can undercut; 0 without repeats."""
    runs = Runs.of(U, y, np.zeros(len(y)))
    return float(np.sqrt(runs.squares.sum() / max(len(y) - len(runs.means), 1)))


def _basis(form: Form, U: np.ndarray, scale: Scale) -> np.ndarray:
    return form.products(U) if isinstance(form, Polynomial) else np.column_stack([np.ones(len(U)), scale.apply(U)])


def _precision(basis: np.ndarray) -> np.ndarray:
    distinct = np.unique(basis, axis=0)
    return np.linalg.inv(distinct.T @ distinct + RIDGE * np.eye(basis.shape[1]))


def _leverage(basis: np.ndarray, precision: np.ndarray) -> np.ndarray:
    return np.sum(basis @ precision * basis, axis=1)
