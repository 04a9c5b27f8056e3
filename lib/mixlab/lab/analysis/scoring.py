"""Fitting the saved model, the automatic one and the rivals on shared folds, and ranking them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixlab.evaluation.parallel import Progress
from mixlab.evaluation.splits import Folds
from mixlab.lab.analysis.comparison import compare, evidence
from mixlab.lab.analysis.prose import Quantity
from mixlab.lab.analysis.questions import Question
from mixlab.lab.analysis.rivals import Split, predict_rivals, rivals
from mixlab.lab.model.mix_model import MixModel
from mixlab.lab.plan.lab_sheet import LabSheet


def fit_sheet(
    lab: LabSheet,
    kind: str,
    seed: int,
    folds: Folds | None = None,
    progress: Progress | None = None,
    first: MixModel | None = None,
) -> MixModel:
    """A model of this kind, with each column in the role that the plan gives it.

    `first` is the same model on other folds, and lends its fit to all rows.
    """
    roles = lab.inputs, lab.targets, lab.mixes, lab.conditions
    planned: dict[str, Any] = {"study": lab.study, "scales": lab.scales, "batches": lab.batches}
    planned["regressors"] = first.regressors if first else {}
    return MixModel.fit(lab.table, *roles, folds, seed, progress, model=kind, plan=lab.plan.to_dict(), **planned)


@dataclass(eq=False)
class Scored:
    """Every model's held-out predictions of one target, for one question."""

    question: Question
    measured: pd.Series  # NaN where the target was not measured
    predictions: pd.DataFrame  # a column per model, in the target's units
    saved: str  # the column of the model that is described and saved
    doubtful: pd.Series  # True for a result that was taken for a gross error
    log: bool = False
    unit: str = ""

    @property
    def target(self) -> str:
        return str(self.measured.name)

    def on_scale(self, values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
        """The values, or their logarithms if the target is modelled so."""
        # A fold that chose the linear scale may predict zero, which is then scored as a tenth of the least result.
        return np.log(values.clip(lower=self.measured.min() / 10)) if self.log else values

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The table of `compare` on the target's scale, without the doubtful results, which would swamp every gap."""
        return self._compare(self.measured.mask(self.doubtful))

    @cached_property
    def ranking_of_all(self) -> pd.DataFrame:
        """The same with the doubtful results."""
        return self._compare(self.measured) if self.doubtful.any() else self.ranking

    @cached_property
    def in_units(self) -> pd.DataFrame:
        """The rows of scores.csv: scores of all results in the target's units, and the two other views of the RMSE."""
        table = compare(self.measured, self.predictions, self.question.labels) if self.log else self.ranking_of_all
        errors = self.predictions.sub(self.measured.mask(self.doubtful), axis=0)
        factor = np.exp(self.ranking["rmse"]) if self.log else np.nan
        without_doubtful = np.sqrt((errors**2).mean())
        return table.assign(question=self.question.text, rmse_without_doubtful=without_doubtful, factor=factor)

    @cached_property
    def evidence(self) -> str:
        return evidence(self.ranking, self.saved)

    @cached_property
    def amount(self) -> Quantity:
        return Quantity.of(self.measured, self.ranking["rmse"].min(), self.unit, self.log)

    @cached_property
    def behind(self) -> pd.Series:
        """By model, whether its gap to the best is beyond its uncertainty and large enough to be printed."""
        return self.ranking["gap"] > self.ranking["gap_margin"].clip(lower=self.amount.least_error)

    def _compare(self, measured: pd.Series) -> pd.DataFrame:
        return compare(self.on_scale(measured), self.on_scale(self.predictions), self.question.labels)


def score_models(
    lab: LabSheet, question: Question, models: Mapping[str, MixModel], seed: int, progress: Progress | None = None
) -> dict[str, Scored]:
    """By target, these models (the saved one first, and "auto" among them) beside the rivals, on the models' folds."""
    saved, names = next(iter(models)), [name for name in rivals(seed) if name not in models]
    splits = list(_splits(models["auto"]))
    predictions = predict_rivals(lab.table[lab.inputs], lab.table[lab.targets], splits, names, seed, progress)
    doubtful = models[saved].discounted | models["auto"].discounted
    return {
        target: Scored(
            question,
            lab.table[target],
            predictions[target].assign(**{kind: model.out_of_fold[target] for kind, model in models.items()}),
            saved,
            doubtful[target],
            models[saved].regressors[target].log,
            lab.units.get(target, ""),
        )
        for target in lab.targets
    }


def training_predictions(lab: LabSheet, models: Mapping[str, MixModel], seed: int) -> dict[str, pd.DataFrame]:
    """By target, what each model gives for the very rows that it was fitted to."""
    auto, names = models["auto"], [name for name in rivals(seed) if name not in models]
    measured = {target: np.flatnonzero(lab.table[target].notna()) for target in lab.targets}
    splits = [
        Split(target, np.delete(rows, auto.regressors[target].discounted), rows, auto.regressors[target].log)
        for target, rows in measured.items()
    ]
    predictions = predict_rivals(lab.table[lab.inputs], lab.table[lab.targets], splits, names, seed)
    for kind, model in models.items():
        for target, rows in measured.items():
            tested = lab.table.iloc[rows]
            predictions[target][kind] = pd.Series(model.regressors[target].predict(tested), tested.index)
    return predictions


def _splits(auto: MixModel) -> Iterator[Split]:
    """Each fold with the scale and the rows that the automatic model took from its training rows, to be fair."""
    for target in auto.targets:
        measured = np.flatnonzero(auto.rows[target].notna())
        for (train, test), estimator in zip(auto.folds, auto.fold_models[target], strict=True):
            if estimator is not None:
                kept = np.delete(np.intersect1d(train, measured), estimator.fitted_.discounted)
                yield Split(target, kept, np.intersect1d(test, measured), estimator.fitted_.log)


def held_out_rows(lab: LabSheet, model: MixModel) -> pd.DataFrame:
    """The lines of held_out.csv, one per result used, under the index of `lab.table`."""
    lower, upper = model.out_of_fold_interval(0.9)
    parts = []
    for target in lab.targets:
        results = {"measured": lab.table[target], "predicted": model.out_of_fold[target]}
        bounds = {"lower": lower[target], "upper": upper[target]}
        rows = pd.DataFrame({"row": lab.row_numbers, "mix": lab.mixes + 1, "target": target, **results, **bounds})
        parts.append(rows.dropna(subset="measured"))
    return pd.concat(parts)
