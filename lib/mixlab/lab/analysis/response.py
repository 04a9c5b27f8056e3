"""What a fitted model predicts as one or two inputs move away from a tested mix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mixlab.lab.model.mix_model import MixModel

MAX_LEVELS = 10


def central_row(X: pd.DataFrame) -> pd.Series:
    """The tested row nearest the middle of the data. Column means would make a mix that nobody cast.

    >>> central_row(pd.DataFrame({"ash": [0, 10, 30], "sand": ["fine", "fine", "coarse"]})).to_dict()
    {'ash': 10, 'sand': 'fine'}
    """
    distance = np.zeros(len(X))
    for _, column in X.items():
        # Ranks, so that ages of 1 to 365 days centre on 28 and not on 180.
        away = (column.rank() - 0.5) / len(X) - 0.5 if is_numeric_dtype(column) else column != column.mode()[0]
        distance += away.to_numpy(dtype=float) ** 2
    return X.iloc[np.argmin(distance.round(9))]


def spans_decades(column: pd.Series) -> bool:
    """Whether an input is best seen on a logarithmic axis, as ages usually are."""
    if not is_numeric_dtype(column) or column.min() <= 0:
        return False
    return bool(column.max() >= 10 * column.min() and column.median() < column.max() / 3)


def sweep(column: pd.Series, points: int) -> np.ndarray:
    """Values across an input's tested range; for text, its commonest categories."""
    if not is_numeric_dtype(column):
        return np.sort(column.value_counts().index[:MAX_LEVELS].to_numpy())
    span = column.min(), column.max(), points
    return np.geomspace(*span) if spans_decades(column) else np.linspace(*span)


def surface_inputs(X: pd.DataFrame, importance: Sequence[pd.DataFrame]) -> list[str]:
    """The two numeric inputs that matter most over all the targets, in the table's order; or none.

    One pair serves every target, so that their surfaces can be compared. An input tested at only two values is passed
    over if others will do.
    """
    shares = [table.set_index("input")["importance"].clip(lower=0) for table in importance]
    weight = pd.concat([share / (share.sum() or 1) for share in shares], axis=1).sum(axis=1)
    levels = X.select_dtypes("number").nunique()
    best = sorted(levels.index[levels > 1], key=lambda name: (levels[name] == 2, -weight[name]))[:2]
    return [name for name in X if name in best] if len(best) == 2 else []


def response(
    model: MixModel, target: str, base: pd.Series, inputs: Sequence[str], points: int = 41, level: float = 0.9
) -> pd.DataFrame:
    """Predictions over the tested range of one or two `inputs`, with the others held as in `base`.

    Columns: the inputs' values as x (and y), predicted, the prediction interval as lower and upper, and outside_data.
    """
    tested = model.rows[model.rows[target].notna()]
    grid = pd.MultiIndex.from_product([sweep(tested[name], points) for name in inputs]).to_frame(index=False)
    grid.columns = ["x", "y"][: len(inputs)]
    values: dict[str, Any] = base.to_dict() | {name: grid[axis] for name, axis in zip(inputs, grid, strict=True)}
    X = pd.DataFrame(values)
    forecast = model.regressors[target].forecast(X)
    lower, upper = forecast.interval(level)
    return grid.assign(predicted=forecast.predicted, lower=lower, upper=upper, outside_data=model.outside(X))
