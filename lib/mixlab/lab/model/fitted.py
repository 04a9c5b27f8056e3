"""What every fitted model of one target offers, whichever method made it."""

from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from mixlab.lab.model.forecast import Forecast

type Json = dict[str, Any]


class Fitted(Protocol):
    """Names and plain arrays, which predict with NumPy and SciPy alone."""

    @property
    def kind(self) -> str:
        """The name under which the model file finds the class again."""

    @property
    def categories(self) -> dict[str, list[str]]:
        """The levels of each text input."""

    @property
    def log(self) -> bool:
        """Whether the logarithm of the target is what was modelled."""

    @property
    def discounted(self) -> list[int]:
        """The positions, among the training rows, of results that the fit took for gross errors."""

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The same as `forecast(X).predicted`, and usually cheaper."""

    def forecast(self, X: pd.DataFrame) -> Forecast: ...

    def to_json(self) -> Json:
        """Everything that `from_json` needs. It may hold arrays, but no NaN or infinity."""

    @classmethod
    def from_json(cls, saved: Json) -> Self: ...
