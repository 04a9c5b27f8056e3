"""Fitting a model of each target to all rows, and again without each fold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mixlab.errors import InputError
from mixlab.evaluation.parallel import Progress, parallel_map
from mixlab.evaluation.splits import Folds, mix_folds
from mixlab.lab.model.auto import AutoRegressor
from mixlab.lab.model.fitted import Fitted
from mixlab.lab.model.folds import shared_folds
from mixlab.lab.model.forecast import Forecast, floor_of
lazy from mixlab.lab.model.chosen.regressor import ChosenRegressor, check_model

LEAST_STUDIES = 3
ASSUMED_STUDY_SD = 0.2  # of a typical result: how far laboratories differ, where the training rows are all from one


def default_folds(mixes: np.ndarray, studies: pd.Series | None, measured: pd.DataFrame, seed: int) -> Folds:
    """Folds in which no held-out row has its mix, or its study, among the training rows.

    Studies that share a mix are held out together. Where that leaves too few, as when every laboratory tested the
    same control, a fold is some mixes of some studies, and its training rows have neither.
    """
    if studies is None:
        return shared_folds(mixes, measured, seed)
    codes = pd.factorize(studies)[0]
    n_studies, n_nodes = codes.max() + 1, codes.max() + mixes.max() + 2
    links = coo_array((np.ones(len(codes)), (codes, n_studies + mixes)), (n_nodes, n_nodes))
    joined = connected_components(links, directed=False)[1][codes]
    if len(set(joined)) >= min(LEAST_STUDIES, n_studies):
        return shared_folds(joined, measured, seed)
    folds = []
    for other_studies, these_studies in mix_folds(codes, 5, seed):
        for _, these_mixes in mix_folds(mixes, 3, seed):
            if len(test := np.intersect1d(these_studies, these_mixes)):
                folds.append((other_studies[~np.isin(mixes[other_studies], mixes[test])], test))
    return folds


class Task(NamedTuple):
    target: str
    train: np.ndarray
    test: np.ndarray | None  # None for the fit to all rows


@dataclass
class CrossValidation:
    """One kind of model and the rows to fit it to. The arguments are those of `MixModel.fit`."""

    model: Any
    seed: int
    scales: Mapping[str, str]
    X: pd.DataFrame
    Y: pd.DataFrame
    mixes: np.ndarray
    studies: pd.Series | None
    conditions: list[str]
    batches: np.ndarray | None

    def run(
        self, folds: Folds, progress: Progress | None, known: Mapping[str, Fitted]
    ) -> tuple[dict[str, Fitted], dict[str, Forecast], dict[str, list[Any]]]:
        """By target: the fit to all rows, unless `known`; the held-out forecasts; and each fold's estimator, if any."""
        if self.model != "auto":
            check_model(self.model)
        tasks = {target: self._tasks(target, folds) for target in self.Y}
        wanted = [*(own[1:] if target in known else own) for target, own in tasks.items()]
        results = iter(parallel_map(self._fit, wanted, progress))
        regressors, held_out = {}, {}
        fold_models: dict[str, list[Any]] = {target: [] for target in tasks}
        for target, (_, *of_folds) in tasks.items():
            regressors[target] = known[target] if target in known else next(results)[0].fitted_
            centre, spread = np.full((2, len(self.Y)), np.nan)
            log = np.zeros(len(self.Y), dtype=bool)
            for _, _, test in of_folds:
                estimator, forecast = next(results)
                fold_models[target].append(estimator)
                if forecast is not None:
                    centre[test], spread[test], log[test] = forecast.centre, forecast.spread, forecast.log
            held_out[target] = Forecast(centre, spread, log, floor_of(self.Y[target]))
        return regressors, held_out, fold_models

    def _tasks(self, target: str, folds: Folds) -> list[Task]:
        measured = np.flatnonzero(self.Y[target].notna())
        tasks = [Task(target, np.intersect1d(train, measured), np.intersect1d(test, measured)) for train, test in folds]
        if any(len(task.train) < 2 for task in tasks):
            what = "mixes" if self.studies is None else "studies"
            raise InputError(f'"{target}" was measured on too few {what} to hold any out and test the model.')
        return [Task(target, measured, None), *tasks]

    def _fit(self, task: Task) -> tuple[Any, Forecast | None]:
        target, train, test = task
        if test is not None and not len(test):
            return None, None
        settings = self.seed, "error" if test is None else "average", self.scales.get(target)
        studies = None if self.studies is None else self.studies.iloc[train]
        rows = self.X.iloc[train], self.Y[target].iloc[train], self.mixes[train], studies, self.conditions
        if self.model == "auto":
            estimator = AutoRegressor(*settings).fit(*rows)
        else:
            batches = None if self.batches is None else self.batches[train]
            estimator = ChosenRegressor(self.model, *settings).fit(*rows, batches)
        if test is None:
            return estimator, None
        if self.studies is None:
            return estimator, estimator.fitted_.forecast(self.X.iloc[test])
        trained_on, held_out = self.studies.iloc[train].unique(), self.studies.iloc[test]
        forecast = estimator.fitted_.forecast(self.X.iloc[test].assign(**{str(held_out.name): held_out.to_numpy()}))
        if len(trained_on) == 1:
            forecast = _for_another_study(forecast, self.Y[target].iloc[train], (held_out != trained_on[0]).to_numpy())
        return estimator, forecast


def _for_another_study(forecast: Forecast, results: pd.Series, other: np.ndarray) -> Forecast:
    """One study's `results` cannot show how studies differ, so the `other` rows get an assumed offset on each side."""
    typical = 1 if forecast.log else np.sqrt(np.mean(results**2))
    return replace(forecast, spread=np.hypot(forecast.spread, other * np.sqrt(2) * ASSUMED_STUDY_SD * typical))
