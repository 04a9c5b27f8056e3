"""A polynomial response surface, fitted by least squares to the runs of an experiment."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from mixlab.errors import InputError
from mixlab.lab.model.chosen.forms import Coding, Polynomial
from mixlab.lab.model.chosen.nodes import Nodes
from mixlab.lab.model.chosen.runs import Runs, find_batches
from mixlab.lab.model.chosen.terms import DEGREES, code, factor_powers, powers_of, term_names
from mixlab.models.settings import check_choice
lazy from mixlab.lab.model.chosen.anova import analyse  # statsmodels is slow to import

# A column is aliased if earlier ones leave less than this share of its variation. Rounding keeps the parts of a
# mixture from adding up exactly, so the share cannot be round-off; this one is a variance inflation of 1,000.
ALIASED = 1e-3
MAX_COEFFICIENTS = 2_000


class SurfaceRegressor(RegressorMixin, BaseEstimator):
    """A response surface in coded factors. X may have text columns, which are categorical factors.

    The specimens of a batch are averaged into one run, and terms that the runs cannot separate are left out.

    Parameters
    ----------
    order : "linear"; that with "interactions" of two factors, or with "squares"; "quadratic", with both; or "cubic"
    reduce : drop terms while that lowers the AICc, keeping any that is part of a higher one
    independent : take every row for a batch of its own, as Design-Expert and Minitab do

    Attributes
    ----------
    polynomial_ : the coding, the terms and their coefficients, the aliases and the runs
    nodes_ : how the inputs become numbers

    Examples
    --------
    >>> binder = pd.DataFrame({"Binder (%)": [4.0, 4.5, 5.0, 5.5, 6.0]})
    >>> surface = SurfaceRegressor().fit(binder, 12 - 3 * (binder["Binder (%)"] - 5.2) ** 2)
    >>> surface.predict(pd.DataFrame({"Binder (%)": [5.2]})).round(6)
    array([12.])
    """

    def __init__(self, order: str = "quadratic", *, reduce: bool = False, independent: bool = False) -> None:
        self.order = order
        self.reduce = reduce
        self.independent = independent

    def fit(self, X: Any, y: ArrayLike, conditions: Sequence[str] = (), batches: ArrayLike | None = None) -> Self:
        """`conditions` are the inputs that can differ within a batch, such as age; `batches` names each row's batch."""
        table, target = pd.DataFrame(X), validate_data(self, y=y, y_numeric=True).astype(float)
        check_consistent_length(table, target, batches)
        self.nodes_ = Nodes.learn(table, logs=False)
        runs = Runs.of(self.nodes_.encode(table), target, self.batches(table, conditions, batches))
        self.polynomial_ = self.fit_runs(self.nodes_, runs)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "polynomial_")
        return self.polynomial_.predict(self.nodes_.encode(pd.DataFrame(X)))

    def anova(self) -> pd.DataFrame:
        """Partial sums of squares, with lack of fit and pure error. A, B, … are the columns of X in order."""
        return self._analysis().table

    def coefficients(self) -> pd.DataFrame:
        """The coefficients of the coded factors, with their standard errors, confidence limits and VIFs."""
        return self._analysis().coefficients

    def statistics(self) -> pd.Series:
        """R², adjusted and predicted R², PRESS, the residual standard deviation and adequate precision."""
        return self._analysis().statistics

    def batches(self, table: pd.DataFrame, conditions: Sequence[str], names: ArrayLike | None) -> np.ndarray:
        """A number per row, shared by the rows of one batch."""
        return np.arange(len(table)) if self.independent else find_batches(table, conditions, names)

    def fit_runs(self, nodes: Nodes, runs: Runs) -> Polynomial:
        """The surface that these settings give on these runs."""
        check_choice("order", self.order, DEGREES)
        coding = code(nodes, runs.settings)
        if (count := most_coefficients(self.order, len(coding.factors))) > MAX_COEFFICIENTS:
            raise InputError(
                f'A "{self.order}" surface on these inputs has up to {count:,} coefficients, and the limit is '
                f"{MAX_COEFFICIENTS:,}. Use a lower order or fewer inputs."
            )
        linear = np.eye(len(coding.factors) + 1, len(coding.factors), -1, dtype=int)
        # A factor that the others fix, such as the last part of a mixture, is left out of the higher terms too.
        free = np.flatnonzero(_estimable(coding.products(runs.settings, linear))[1:])
        numeric = np.array([name not in nodes.features.categories for name in nodes.features.inputs])
        powers = np.vstack([linear, powers_of(self.order, free, coding, numeric)])

        products = coding.products(runs.settings, powers)
        kept = _estimable(products)
        aliases = _aliases(products, kept, term_names(powers, coding))
        if self.reduce:
            kept[kept] = _worth_keeping(products[:, kept], runs.means, powers[kept], coding)
        return Polynomial(coding, powers[kept], np.linalg.lstsq(products[:, kept], runs.means)[0], aliases, runs)

    def _analysis(self) -> Any:
        check_is_fitted(self, "polynomial_")
        return analyse(self.polynomial_)


def most_coefficients(order: str, columns: int) -> int:
    """How many coefficients an order has on so many numeric factors.

    >>> [most_coefficients(order, 3) for order in DEGREES]
    [4, 7, 7, 10, 20]
    """
    pairs = math.comb(columns, 2)
    higher = {"linear": 0, "interactions": pairs, "squares": columns, "quadratic": pairs + columns}
    return math.comb(columns + 3, 3) if order == "cubic" else 1 + columns + higher[order]


def _estimable(products: np.ndarray) -> np.ndarray:
    """Which columns add something to those before them (Gram-Schmidt). The first is the intercept's."""
    centred = (products - products.mean(axis=0)).T
    directions = np.zeros_like(centred)
    kept = np.arange(len(centred)) == 0
    for k, column in enumerate(centred):
        rest = column - (directions[:k] @ column) @ directions[:k]
        if rest @ rest > ALIASED * (column @ column) + 1e-12:
            directions[k], kept[k] = rest / np.linalg.norm(rest), True
    return kept


def _aliases(products: np.ndarray, kept: np.ndarray, names: list[str]) -> list[list[str]]:
    """Each term that lost a column, followed by the kept terms that make up that column."""
    terms = np.array(names)
    weights = np.abs(np.linalg.lstsq(products[:, kept], products[:, ~kept])[0])
    makers = (weights > np.sqrt(ALIASED)) | (weights == weights.max(axis=0))
    return [
        [name, *dict.fromkeys(terms[kept][makers[:, terms[~kept] == name].any(axis=1)].tolist())]
        for name in dict.fromkeys(terms[~kept].tolist())
    ]


def _worth_keeping(products: np.ndarray, y: np.ndarray, powers: np.ndarray, coding: Coding) -> np.ndarray:
    """Which columns survive backward elimination by the AICc, whole terms at a time and from the highest down."""
    terms, term_of = np.unique(factor_powers(powers, coding), axis=0, return_inverse=True)
    part_of = np.all(terms[:, None] <= terms, axis=2) & ~np.eye(len(terms), dtype=bool)
    columns = [np.flatnonzero(term_of == term) for term in range(len(terms))]
    root = np.linalg.pinv(products)
    inverse, coefficients = root @ root.T, root @ y
    residual = np.sum((y - products @ coefficients) ** 2) + 1e-20 * (y @ y) + 1e-300
    kept = np.ones(len(terms), dtype=bool)

    def aicc(squares: np.ndarray, count: np.ndarray | np.integer) -> np.ndarray:
        spare = len(y) - count - 2
        # Without runs to spare the criterion is infinite, so that any smaller model is better.
        return len(y) * np.log(squares) + 2 * (count + 1) * len(y) / np.maximum(spare, 1e-6)

    while (loose := np.flatnonzero(kept & terms.any(axis=1) & ~part_of[:, kept].any(axis=1))).size:
        blocks, count = [columns[term] for term in loose], kept[term_of].sum()
        rises = np.array([coefficients[b] @ np.linalg.solve(inverse[b][:, b], coefficients[b]) for b in blocks])
        criteria = aicc(residual + np.abs(rises), count - np.array([len(block) for block in blocks]))
        best = criteria.argmin()
        if criteria[best] >= aicc(residual, count):
            break
        block = blocks[best]
        sweep = np.linalg.solve(inverse[block][:, block], inverse[block]).T
        coefficients, inverse = coefficients - sweep @ coefficients[block], inverse - sweep @ inverse[block]
        residual += abs(rises[best])
        kept[loose[best]] = False
    return kept[term_of]
