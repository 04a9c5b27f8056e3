"""What the calculator's second sheet says: how to use it, what the model is, and how good."""

from importlib.metadata import version

import pandas as pd

from mixlab.evaluation.metrics import mae, r2, rmse
from mixlab.lab.analysis.chosen.wording import summary
from mixlab.lab.analysis.prose import counted
from mixlab.lab.export.calculator import LEVEL, Calculator
from mixlab.lab.export.entries import tested_ranges
from mixlab.lab.model.blend import Blend
from mixlab.lab.model.chosen.fitted import Chosen
from mixlab.lab.model.intervals import coverage
from mixlab.report.basis import BASES


def instructions(calculator: Calculator) -> list[str]:
    lines = [
        "On the sheet Predict, type a mix into each row. The first row is a tested mix; type over it if you like.",
        f"Each prediction has a lower and an upper bound, between which {LEVEL * 100:.0f} % of tests on a new batch "
        "should fall.",
        "A warning names an input that is missing or outside its tested range. Inputs that are each within range can "
        "still make a mix unlike any tested; mixlab predict checks that too.",
        "The sheets Working and Constants hold the calculation. Leave them as they are.",
        f"Made by mixlab {version('mixlab')}.",
    ]
    return [*cautions(calculator), *lines]


def cautions(calculator: Calculator) -> list[str]:
    """What the owner must know before handing the workbook on."""
    model = calculator.model
    lines = [BASES["stand-in"]] if model.basis == "stand-in" else []
    if any(isinstance(model.regressors[target], Blend) for target in calculator.targets):
        lines.append("The workbook holds the tested rows: their inputs, and weights that give away their results.")
    else:
        lines.append("The workbook holds the inputs of the tested rows, but not their results.")
    if model.study:
        known = f', unless the column "{model.study}" names a known one' if calculator.study else ""
        lines.append(f"Predictions and intervals are for a new laboratory{known}.")
    lines += [
        f"The table is large, so {target} has a simpler interval than mixlab predict gives: it held "
        f"{LEVEL * 100:.0f} % of the held-out results, and does not widen away from the tested mixes."
        for target in calculator.simplified
    ]
    return lines


def descriptions(calculator: Calculator) -> list[str]:
    lines = []
    for target in calculator.targets:
        fitted = calculator.model.regressors[target]
        if isinstance(fitted, Blend):
            lines.append(f"{target}. {fitted.method}")
        elif isinstance(fitted, Chosen):
            scale = ", fitted to the logarithm of the results" if fitted.log else ""
            lines.append(f"{target}. The model is {summary(fitted)}{scale}.")
        if fitted.discounted:
            slips = counted(len(fitted.discounted), "result")
            lines.append(f"The fit and the scores below leave out {slips} taken to be grossly in error.")
    return lines


def held_out_scores(calculator: Calculator) -> pd.DataFrame:
    model, rows = calculator.model, []
    for target in calculator.targets:
        forecast = model.held_out[target]
        scored = (model.rows[target].notna() & ~model.discounted[target] & pd.notna(forecast.centre)).to_numpy()
        measured, predicted = model.rows[target].to_numpy()[scored], forecast.predicted[scored]
        inside = coverage(measured, *(bound[scored] for bound in forecast.interval(LEVEL)))
        scores = [float(f"{score(measured, predicted):.3g}") for score in (rmse, mae, r2)]
        rows.append((target, len(measured), len(set(model.groups[scored])), *scores, round(100 * inside)))
    return pd.DataFrame(rows, columns=["Target", "Results", "Mixes", "RMSE", "MAE", "R²", "In the interval (%)"])


def tested_inputs(calculator: Calculator) -> pd.DataFrame:
    model = calculator.model
    ranges = tested_ranges(model, calculator.targets)
    rows = [(name, low, high) for name, (low, high) in ranges.iterrows()]
    rows += [(name, level, None) for name, levels in model.categories.items() for level in levels]
    return pd.DataFrame(rows, columns=["Input", "Lowest, or a choice", "Highest"])
