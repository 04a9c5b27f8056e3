"""The analysis of variance of a response surface, on statsmodels.

Where a batch was tested under several conditions the experiment is a split plot, with two errors: a term that is the
same throughout each batch is tested against the variation between batches, and any other against that within them.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS, RegressionResults

from mixlab.lab.model.chosen.forms import Polynomial
from mixlab.lab.model.chosen.runs import Runs
from mixlab.lab.model.chosen.terms import column_symbols, product_name, term_names

COLUMNS = ["Source", "Sum of squares", "df", "Mean square", "F", "p"]


class Squares(NamedTuple):
    """A sum of squares and its degrees of freedom."""

    total: float
    df: int

    @property
    def mean(self) -> float:
        return self.total / self.df if self.df else np.nan

    def less(self, part: Squares) -> Squares:
        df = self.df - part.df
        return Squares(max(self.total - part.total, 0.0) if df else 0.0, df)


class Analysis(NamedTuple):
    table: pd.DataFrame  # indexed by source
    coefficients: pd.DataFrame  # indexed by coded product
    statistics: pd.Series
    residuals: pd.DataFrame  # each run's fitted value and studentised residual


def analyse(surface: Polynomial) -> Analysis:
    runs = surface.runs
    products = surface.products(runs.settings)
    fit = OLS(runs.means, products).fit()
    residual = Squares(fit.ssr, len(products) - products.shape[1])
    within = _residual_within(products, runs.means, runs.batches)
    between = residual.less(within)
    varies_within = np.abs(_about_means(products, runs.batches)).max(axis=0) > 1e-9
    errors = [within if varies else between for varies in varies_within]

    total = Squares(float(np.sum((runs.means - runs.means.mean()) ** 2)), len(products) - 1)
    rows = [_row("Model", total.less(residual), None if runs.is_split else residual)]
    terms = np.array(term_names(surface.powers, surface.coding))
    for term in dict.fromkeys(terms[1:].tolist()):
        own = terms == term
        partial = fit.params[own] @ np.linalg.solve(fit.normalized_cov_params[own][:, own], fit.params[own])
        rows.append(_row(term, Squares(partial, int(own.sum())), within if varies_within[own].any() else between))
    rows += [*_error_rows(runs, between, within), ("Total", *total, np.nan, np.nan, np.nan)]

    leverage = np.sum(products @ fit.normalized_cov_params * products, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):  # a surface through every run has no error to divide by
        studentised = np.where(leverage < 1 - 1e-9, fit.resid / np.sqrt(residual.mean * (1 - leverage)), np.nan)
        statistics = _statistics(runs, fit.fittedvalues, total, residual, _press(products, fit, runs.batches))
    return Analysis(
        pd.DataFrame(rows, columns=COLUMNS).set_index("Source"),
        _coefficients(surface, products, np.diag(fit.normalized_cov_params), errors),
        statistics,
        pd.DataFrame({"Fitted": fit.fittedvalues, "Studentised residual": studentised}),
    )


def _row(source: str, squares: Squares, error: Squares | None = None) -> tuple:
    if error is None or not error.mean > 0:
        return source, *squares, squares.mean, np.nan, np.nan
    ratio = squares.mean / error.mean
    return source, *squares, squares.mean, ratio, stats.f.sf(ratio, squares.df, error.df)


def _error_rows(runs: Runs, between: Squares, within: Squares) -> list[tuple]:
    """Each residual, parted into lack of fit and pure error where batches were repeated, or else specimens."""
    pure_between, pure_within = _pure_errors(runs)
    strata = {"": (between, pure_between)}
    if runs.is_split:
        strata = {" between batches": (between, pure_between), " within batches": (within, pure_within)}
    rows = []
    for where, (residual, pure) in strata.items():
        rows.append(_row(f"Residual{where}", residual))
        if pure.df:
            rows += [_row(f"Lack of fit{where}", residual.less(pure), pure), _row(f"Pure error{where}", pure)]
    if not pure.df and runs.specimens.max() > 1:
        # On the scale of the runs' means, which scatter less than their specimens do.
        pure = Squares(runs.squares.sum() * np.mean(1 / runs.specimens), int(np.sum(runs.specimens - 1)))
        rows += [_row(f"Lack of fit{where}", residual, pure), _row("Pure error (specimens)", pure)]
    return rows


def _pure_errors(runs: Runs) -> tuple[Squares, Squares]:
    """What no function of the settings could fit, between batches and within them."""
    _, setting, counts = np.unique(runs.settings, axis=0, return_inverse=True, return_counts=True)
    repeated = counts[setting] > 1
    if not repeated.any():
        return Squares(0.0, 0), Squares(0.0, 0)
    setting, means = setting[repeated], runs.means[repeated]
    indicators = (setting[:, None] == np.unique(setting)).astype(float)
    whole = Squares(float(np.sum(_about_means(means, setting) ** 2)), len(means) - indicators.shape[1])
    within = _residual_within(indicators, means, runs.batches[repeated])
    return whole.less(within), within


def _residual_within(columns: np.ndarray, y: np.ndarray, batches: np.ndarray) -> Squares:
    """The residual of y on the columns when every batch also has a level of its own."""
    columns, y = _about_means(columns, batches).round(12), _about_means(y, batches)
    weights, _, rank, _ = np.linalg.lstsq(columns, y, rcond=1e-9)
    df = len(y) - len(np.unique(batches)) - int(rank)
    return Squares(float(np.sum((y - columns @ weights) ** 2)) if df else 0.0, df)


def _about_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - pd.DataFrame(values).groupby(groups).transform("mean").to_numpy().reshape(values.shape)


def _press(products: np.ndarray, fit: RegressionResults, batches: np.ndarray) -> float:
    """The sum of squared errors with each batch left out in turn; NaN if the terms cannot do without one."""
    press = 0.0
    for batch in np.unique(batches):
        own = batches == batch
        spare = np.eye(own.sum()) - products[own] @ fit.normalized_cov_params @ products[own].T
        if np.linalg.eigvalsh(spare)[0] < 1e-9:
            return np.nan
        press += np.sum(np.linalg.solve(spare, fit.resid[own]) ** 2)
    return press


def _statistics(runs: Runs, fitted: np.ndarray, total: Squares, residual: Squares, press: float) -> pd.Series:
    deviation, variation = np.sqrt(residual.mean), np.float64(total.total)
    statistics = {
        "R²": 1 - residual.total / variation,
        "Adjusted R²": 1 - residual.mean / np.float64(total.mean),
        "Predicted R²": 1 - press / variation,
        "PRESS": press,
        "Standard deviation": deviation,
        "Mean": runs.means.mean(),
        "Adequate precision": np.ptp(fitted) / (deviation * np.sqrt(1 - residual.df / len(fitted))),
    }
    return pd.Series(statistics).replace([np.inf, -np.inf], np.nan)


def _coefficients(
    surface: Polynomial, products: np.ndarray, inverse: np.ndarray, errors: list[Squares]
) -> pd.DataFrame:
    """`inverse` is the diagonal of (XᵀX)⁻¹, and `errors` the residual that each coefficient is judged by."""
    error = np.sqrt(inverse * [squares.mean for squares in errors])
    margin = error * stats.t.ppf(0.975, [squares.df for squares in errors])
    inflation = inverse * products.var(axis=0) * len(products)
    symbols = column_symbols(surface.coding)
    columns = {
        "Coefficient": surface.coefficients,
        "Standard error": error,
        "95 % low": surface.coefficients - margin,
        "95 % high": surface.coefficients + margin,
        "VIF": [np.nan, *inflation[1:]],
    }
    return pd.DataFrame(columns, pd.Index([product_name(row, symbols) for row in surface.powers], name="Term"))
