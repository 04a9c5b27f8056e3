"""Everything that model.json holds: a model per target, the tested rows, and the errors on mixes left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mixlab.errors import InputError, unknown_name
from mixlab.lab.model.domain import Domain
from mixlab.lab.model.features import study_names, texts
from mixlab.lab.model.fitted import Fitted
from mixlab.lab.model.forecast import Forecast
lazy from mixlab.evaluation.parallel import Progress
lazy from mixlab.lab.model.cross_validation import CrossValidation, default_folds  # predicting needs no scikit-learn
lazy from mixlab.lab.plan.mixes import mixes_of

type Frames = tuple[pd.DataFrame, pd.DataFrame]
type Fold = tuple[np.ndarray, np.ndarray]


@dataclass(eq=False, repr=False)
class MixModel:
    """A model of one or several targets. Frames of results have a column per target, in its units.

    With a `study` column, predictions are for a new laboratory, except in rows whose cell there names a known study.
    """

    inputs: list[str]
    targets: list[str]
    conditions: list[str]  # the inputs that are test conditions and not recipe
    rows: pd.DataFrame  # the tested inputs, the study if there is one, and the targets
    groups: np.ndarray  # a number per row, shared by the rows of one mix
    regressors: dict[str, Fitted]
    held_out: dict[str, Forecast]  # each row as predicted without its fold; NaN where the target was not measured
    study: str = ""  # the column that names each row's laboratory or paper
    plan: dict[str, Any] | None = None  # how the sheet was read, so that later ones are read alike
    basis: str = "measured"  # or "stand-in", so that designs from generated rows are marked too
    folds: list[Fold] = field(default_factory=list)  # (training, held-out) positions in `rows`; never saved
    fold_models: dict[str, list[Any]] = field(default_factory=dict)  # an estimator or None per fold; never saved

    @classmethod
    def fit(
        cls,
        table: pd.DataFrame,
        inputs: Sequence[str],
        targets: Sequence[str],
        groups: ArrayLike | None = None,
        conditions: Sequence[str] | None = None,
        folds: Sequence[Fold] | None = None,
        seed: int = 0,
        progress: Progress | None = None,
        *,
        model: Any = "auto",
        study: str = "",
        scales: Mapping[str, str] | None = None,
        plan: dict[str, Any] | None = None,
        batches: ArrayLike | None = None,
        regressors: Mapping[str, Fitted] = frozendict(),
    ) -> Self:
        """Cross-validate a model for each target on the rows that have it, and fit one to all of them.

        `groups` labels each row's mix, and `conditions` are the inputs that are no part of its recipe; each is found
        from the inputs if not given. `folds` are (training, held-out) positions in the table; by default they hold out
        whole mixes, and whole studies if `study` names a column with several. `model` is "auto", "network", "anfis",
        "surface" or an estimator of those kinds. `scales` gives "linear" or "log" for a target; otherwise each fit
        chooses from its training rows. `batches` labels the rows that were cast together, for a surface's ANOVA.
        `regressors` are those of a model that differs only in its folds, and spare fitting all rows again.
        """
        inputs, targets, scales = list(inputs), list(targets), scales or {}
        rows = _checked_rows(table, inputs, study, targets)
        for name in scales:
            if name not in targets:
                raise unknown_name("target", name, targets)
            if scales[name] == "log" and rows[name].min() <= 0:
                raise InputError(f'"{name}" has results of zero or less, so it cannot be on a log scale.')
        if study and rows[study].nunique() < 2:  # one study says nothing about another
            rows, study = rows.drop(columns=study), ""
        studies = rows[study] if study else None
        mixes, conditions = mixes_of(rows[inputs], conditions, groups)
        folds = default_folds(mixes, studies, rows[targets], seed) if folds is None else list(folds)
        batches = None if batches is None else np.asarray(batches)
        fits = CrossValidation(model, seed, scales, rows[inputs], rows[targets], mixes, studies, conditions, batches)
        regressors, held_out, fold_models = fits.run(folds, progress, regressors)
        return cls(
            inputs, targets, conditions, rows, mixes, regressors, held_out, study, plan, "measured", folds, fold_models
        )

    @property
    def categories(self) -> dict[str, list[str]]:
        """The levels of each text input that every target was measured on."""
        first, *others = (regressor.categories for regressor in self.regressors.values())
        return {
            name: [v for v in levels if all(v in other[name] for other in others)] for name, levels in first.items()
        }

    @property
    def scales(self) -> dict[str, str]:
        """The scale, "linear" or "log", on which each target is modelled."""
        return {target: "log" if regressor.log else "linear" for target, regressor in self.regressors.items()}

    @property
    def discounted(self) -> pd.DataFrame:
        """True for each result in `rows` that the fit took for a gross error."""
        flags = np.zeros((len(self.rows), len(self.targets)), dtype=bool)
        for column, target in zip(flags.T, self.targets, strict=True):
            column[np.flatnonzero(self.rows[target].notna())[self.regressors[target].discounted]] = True
        return pd.DataFrame(flags, self.rows.index, self.targets)

    @property
    def out_of_fold(self) -> pd.DataFrame:
        """Each tested row's prediction from the model that never saw its fold."""
        return pd.DataFrame({target: self.held_out[target].predicted for target in self.targets}, self.rows.index)

    @property
    def residuals(self) -> pd.DataFrame:
        """By how many standard deviations each result in `rows` exceeds its held-out forecast."""
        residuals = {target: self.held_out[target].standardised(self.rows[target]) for target in self.targets}
        return pd.DataFrame(residuals, self.rows.index)

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({target: self.regressors[target].predict(X) for target in self.targets}, X.index)

    def forecast(self, X: pd.DataFrame) -> dict[str, Forecast]:
        """For each target, what to expect of one test on a new batch of each row."""
        return {target: self.regressors[target].forecast(X) for target in self.targets}

    def predict_interval(self, X: pd.DataFrame, level: float = 0.9) -> Frames:
        """The lower and upper bounds that hold one test on a new batch with probability `level`."""
        return _bounds(self.forecast(X), level, X.index)

    def out_of_fold_interval(self, level: float = 0.9) -> Frames:
        """Each tested row's interval from the model that never saw its fold."""
        return _bounds(self.held_out, level, self.rows.index)

    def outside(self, X: pd.DataFrame) -> np.ndarray:
        """Which rows lie outside the `Domain` in which some target was measured. A tested row never does."""
        whole, *partial_domains = self._domains
        outside = whole.outside(X)
        for domain in partial_domains:
            outside |= domain.outside(X) & ~whole.tested(X)
        return outside

    @cached_property
    def _domains(self) -> list[Domain]:
        """The domain of all rows, then of each target that has missing cells."""
        measured = self.rows[self.targets].notna().to_numpy().T
        subsets = [slice(None), *(rows for rows in np.unique(measured, axis=0) if not rows.all())]
        return [Domain(self.rows[self.inputs].iloc[rows], self.conditions) for rows in subsets]


def _bounds(forecasts: dict[str, Forecast], level: float, index: pd.Index) -> Frames:
    lower, upper = {}, {}
    for target, forecast in forecasts.items():
        lower[target], upper[target] = forecast.interval(level)
    return pd.DataFrame(lower, index), pd.DataFrame(upper, index)


def _checked_rows(table: pd.DataFrame, inputs: list[str], study: str, targets: list[str]) -> pd.DataFrame:
    """The named columns, as floats and text."""
    names = [*inputs, study, *targets] if study else [*inputs, *targets]
    if not inputs or not targets:
        raise InputError("A model needs at least one input and one target.")
    for name in names:
        if not isinstance(name, str):
            raise InputError(f"The columns of a model need text for names, not {name!r}.")
        if name not in table:
            raise unknown_name("column", name, table)
        if names.count(name) > 1:
            raise InputError(f'"{name}" is named twice among the inputs, the study and the targets.')
    rows = table[names].infer_objects()
    if study:
        rows[study] = texts(study_names(rows[study]))
    kinds = {name: float if pd.api.types.is_numeric_dtype(rows[name]) else str for name in names}
    for target in targets:
        if kinds[target] is str or np.isinf(rows[target].astype(float)).any():
            raise InputError(f'The target "{target}" must hold numbers, all finite.')
    return rows.astype(kinds)
