"""The probability that one new test of a mix meets every limit, and the margin for a search's selection bias.

The probability is the share of simulated tests that pass. Each target scatters as its `Forecast` says, on its own
scale, and the targets scatter together as their held-out errors did (a Gaussian copula). Every mix is tested against
the same errors, so its probability depends on the model and the limits alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr, stdtrit
from scipy.stats import qmc

from mixlab.lab.design.limits import Columns, Limit, Specification
from mixlab.lab.model.forecast import Forecast
from mixlab.lab.model.intervals import TAIL_DEGREES, TAIL_SCALE
from mixlab.lab.model.mix_model import MixModel

TESTS = 2048
BLOCK = 65_536  # simulated tests held at once, few enough to stay in the processor's cache
REACH = 1.5  # an evenly tested range ends √3 standard deviations out, and the edge of the data a little sooner
OUTLIER = 3.0  # standardised errors are capped here, so that one bad row cannot set a correlation


@dataclass(frozen=True)
class Mixes:
    """Mixes with the model's forecast of each target."""

    inputs: dict[str, np.ndarray]
    forecasts: dict[str, Forecast]

    @classmethod
    def of(cls, model: MixModel, table: pd.DataFrame) -> Self:
        forecasts = model.forecast(table)
        return cls({name: table[name].to_numpy() for name in model.inputs}, forecasts)

    def __len__(self) -> int:
        return len(next(iter(self.inputs.values())))

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        inputs = {name: column[rows] for name, column in self.inputs.items()}
        forecasts = {t: replace(f, centre=f.centre[rows], spread=f.spread[rows]) for t, f in self.forecasts.items()}
        return type(self)(inputs, forecasts)

    def __add__(self, other: Self) -> Self:
        inputs = {name: np.append(column, other.inputs[name]) for name, column in self.inputs.items()}
        forecasts = {}
        for target, own in self.forecasts.items():
            new = other.forecasts[target]
            centre, spread = np.append(own.centre, new.centre), np.append(own.spread, new.spread)
            forecasts[target] = replace(own, centre=centre, spread=spread)
        return type(self)(inputs, forecasts)

    @property
    def predicted(self) -> dict[str, np.ndarray]:
        """The inputs and the predicted targets."""
        return self.inputs | {target: forecast.predicted for target, forecast in self.forecasts.items()}

    def tests(self, errors: pd.DataFrame, targets: set[str]) -> Iterator[Columns]:
        """A few mixes at a time: their inputs, and for each of these targets an array (errors, mixes) of results."""
        size = BLOCK // len(errors)
        draws = {target: errors[[target]].to_numpy() for target in targets & set(self.forecasts)}
        for start in range(0, max(len(self), 1), size):
            some = self[start : start + size]
            results = {}
            for target, draw in draws.items():
                forecast = some.forecasts[target]
                results[target] = replace(forecast, centre=forecast.centre + draw * forecast.spread).predicted
            yield some.inputs | results

    def probability(self, limits: Sequence[Limit], errors: pd.DataFrame) -> np.ndarray:
        """Of meeting these limits together."""
        named = {*limit.quantity.columns for limit in limits}
        return np.concatenate([passes(limits, tests).mean(axis=0) for tests in self.tests(errors, named)])


def passes(limits: Sequence[Limit], tests: Columns) -> np.ndarray:
    """Which tests (errors, mixes) meet all the limits."""
    count = len(tests[next(iter(tests))])
    passed = np.ones((1, count), dtype=bool)
    for limit in limits:
        passed = passed & limit.met(tests)
    return passed


def simulated_errors(model: MixModel, count: int = TESTS) -> pd.DataFrame:
    """Standardised errors of so many tests, a column per target.

    Each column holds the evenly spaced quantiles of Student's t, which makes the probability of a limit on one target
    exact to 1 / count. They are put in the order of a correlated normal sample (Iman and Conover 1982).
    """
    uniform = qmc.Sobol(len(model.targets), seed=0).random(count)
    normal = ndtri(uniform) @ np.linalg.cholesky(error_correlation(model.residuals, model.groups)).T
    quantiles = TAIL_SCALE * stdtrit(TAIL_DEGREES, (np.arange(count) + 0.5) / count)
    return pd.DataFrame(quantiles[normal.argsort(axis=0).argsort(axis=0)], columns=model.targets)


def error_correlation(residuals: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """The correlation of standardised errors, each pair on the rows that have both, made positive definite.

    Fisher's z is shrunk by m / (m + 4) for a pair measured on m mixes, which leaves a near-perfect correlation strong.
    """
    known = residuals.notna().to_numpy(dtype=float)
    errors = residuals.fillna(0).clip(-OUTLIER, OUTLIER).to_numpy()
    squares = (errors**2).T @ known
    raw = errors.T @ errors / np.maximum(np.sqrt(squares * squares.T), 1e-300)
    mixes = np.array([[len(np.unique(groups[a * b > 0])) for a in known.T] for b in known.T])
    shrunk = np.tanh(np.arctanh(raw.clip(-0.9999, 0.9999)) * (mixes > 2) * mixes / (mixes + 4))
    np.fill_diagonal(shrunk, 1)
    values, vectors = np.linalg.eigh(shrunk)
    matrix = vectors * np.maximum(values, 1e-4) @ vectors.T
    return matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))


def selection_margin(model: MixModel, spec: Specification) -> float:
    """By how many standard deviations of a test the winner of a search is likely to be overrated.

    From n mixes, an input's slope is known to about 1/√n, with input and test each in standard deviations. A search
    takes each such error, of mean size √(2/π)/√n, in its favour, and follows it for a distance of REACH. One free input
    is used up in meeting the limits; the rest all gain.
    """
    limited = [target for target in model.targets if any(target in k.quantity.columns for k in spec.limits)]
    if not limited or len(spec.free) < 2:
        return 0.0
    # Where the search chooses a condition too, a mix counts once for each value at which it was tested.
    settings = model.rows.groupby([model.groups, *set(model.conditions) & set(spec.free)])
    mixes = settings[limited].count().gt(0).sum().min()
    return float(REACH * (len(spec.free) - 1) * np.sqrt(2 / np.pi / mixes))


def aim(spec: Specification) -> float:
    """The probability that a searched mix should show if it is to pass with the confidence asked for.

    >>> round(aim(Specification(0.9, (), {}, None, margin=0.5)), 3)
    0.958
    """
    if not spec.margin:
        return spec.confidence
    raised = stdtr(TAIL_DEGREES, stdtrit(TAIL_DEGREES, spec.confidence) + spec.margin / TAIL_SCALE)
    return max(round(float(raised), 3), spec.confidence)  # to the digits that a report shows
