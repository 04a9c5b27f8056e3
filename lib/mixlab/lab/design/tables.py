"""The tables of a design report, and how its numbers are written."""

import math
from collections.abc import Mapping

import pandas as pd

from mixlab.lab.analysis.prose import series
from mixlab.lab.design.choices import Choice
from mixlab.lab.design.limits import Limit, Specification
from mixlab.lab.design.trade_offs import Explained
from mixlab.lab.model.mix_model import MixModel
from mixlab.report.display import number_text


def percent(probability: float) -> str:
    """Rounded down, so that a near miss never reads as a pass.

    >>> percent(0.89996), percent(0.9), percent(0), percent(1)
    ('89.9 %', '90.0 %', 'under 0.1 %', 'over 99.9 %')
    """
    if pd.isna(probability):
        return "–"
    if probability < 0.001:
        return "under 0.1 %"
    return "over 99.9 %" if probability == 1 else f"{math.floor(1000 * probability + 1e-9) / 10:.1f} %"


def amount(value: float) -> str:
    """To three significant digits, or to a whole number if that has more.

    >>> amount(49.5094), amount(3.999), amount(12345.6), amount(0.0)
    ('49.5', '4.00', '12346', '0')
    """
    if not math.isfinite(value) or not value:
        return number_text(float(value))
    return number_text(float(value), _decimals(value))


def _decimals(value: float) -> int:
    return max(2 - math.floor(math.log10(abs(float(f"{value:.3g}")))), 0)


def limit_text(spec: Specification, limit: Limit, value: float) -> str:
    """A sum of inputs is exact, and rounded as a prediction is, it could seem to meet a total that it misses."""
    return number_text(float(value)) if limit in spec.input_limits else amount(value)


def objective_text(spec: Specification, value: float) -> str:
    """A distance from a value gets the decimals of the results that it compares, since more would be noise."""
    if spec.objective and spec.objective.closest and math.isfinite(value):
        return number_text(float(value), _decimals(spec.objective.closest))
    return number_text(float(value), 0) if abs(value) >= 1000 else number_text(float(f"{value:.4g}"))


def objective_label(spec: Specification) -> str:
    """The objective's own name if it is just one column."""
    assert spec.objective
    quantity = spec.objective.quantity
    if spec.objective.closest is not None:
        return f"distance of {quantity.name} from {spec.objective.closest:.10g}"
    return quantity.name if quantity.name in quantity.columns else "objective"


def specification_table(spec: Specification) -> pd.DataFrame:
    """The specification as it was read."""
    rows = [(spec.objective.quantity.name, "Objective", spec.objective.wording)] if spec.objective else []
    rows += [(limit.name, "Limit", limit.wording) for limit in spec.limits]
    rows += [(name, "Free" if name in spec.free else "Fixed", _allowed(c)) for name, c in spec.choices.items()]
    rows += [(column, "Fixed", name) for column, name in spec.study.items()]
    return pd.DataFrame(rows, columns=["Quantity", "Part", "Asked for"])


def _allowed(choice: Choice) -> str:
    values = choice.decode(choice.values)
    if not choice.step or len(values) < 3:
        return series(map(number_text, values), "or")
    steps = f"to {values[-1]:g} in steps of {choice.step:g}"
    skips_traces = values[0] == 0 and values[1] > 1.5 * choice.step
    return f"0, or {values[1]:g} {steps}" if skips_traces else f"{values[0]:g} {steps}"


def mix_table(model: MixModel, spec: Specification, labelled: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Mixes side by side, a column each. The first is a predicted one; a measured one has no intervals."""
    mixes = pd.DataFrame(list(labelled.values()))
    rows = [[name, *map(number_text, mixes[name])] for name in model.inputs]
    for target in model.targets:
        rows.append([target, *map(amount, mixes[target])])
        lower, upper = mixes[f"{target} lower"], mixes[f"{target} upper"]
        rows.append(["… 90 % interval", *map(interval_text, lower, upper, strict=True)])
    for limit in spec.limits:
        if limit.name not in model.rows:
            rows.append([limit.name, *(limit_text(spec, limit, value) for value in mixes[limit.name])])
    if spec.objective and objective_label(spec) == "objective":
        rows.append(["Objective", *(objective_text(spec, value) for value in mixes["objective"])])
    if spec.result_limits:
        rows.append(["Probability of meeting all limits", *map(percent, mixes["probability"])])
    if "chance_of_improving" in mixes:
        rows.append(["Chance of improving", *map(percent, mixes["chance_of_improving"])])
    return pd.DataFrame(rows, columns=["Quantity", *labelled])


def interval_text(lower: float, upper: float) -> str:
    return "–" if pd.isna(lower) else f"{amount(lower)} to {amount(upper)}"


def limits_table(spec: Specification, result: Explained) -> pd.DataFrame:
    """Each limit on its own, and what dropping it would bring."""
    rows = []
    for limit, found in zip(spec.limits, result.limits.itertuples(), strict=True):
        certain = "met" if found.probability else "broken"
        row = {
            "Limit": limit.name,
            "Asked for": limit.wording,
            "Predicted": limit_text(spec, limit, found.predicted),
            "Probability": certain if limit in spec.input_limits else percent(found.probability),
        }
        if not result.design.feasible:
            row |= {"Best probability without it": percent(found.probability_without), "In the way": found.binds}
        elif spec.objective:
            row |= {"Best objective without it": objective_text(spec, found.objective_without), "Binds": found.binds}
        rows.append(row)
    return pd.DataFrame(rows)
