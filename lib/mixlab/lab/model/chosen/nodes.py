"""The numbers u1, u2, … that a chosen model's equation reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mixlab.errors import InputError
from mixlab.lab.model.features import Features, evener_in_logs


@dataclass
class Nodes:
    """Each numeric input as it is or as its natural logarithm, and each text input as indicators.

    >>> table = pd.DataFrame({"Age": [7, 28, 90], "Sand": ["river", "sea", "sea"]})
    >>> Nodes.learn(table, logs=True).labels
    ['ln of Age', 'Sand: sea']
    """

    features: Features
    logged: list[str]

    @classmethod
    def learn(cls, table: pd.DataFrame, logs: bool) -> Self:
        """With `logs`, an age or other such input is logged if that spaces its tested levels more evenly."""
        features = Features.learn(table)
        return cls(
            features,
            [name for name in features.logs if logs and evener_in_logs(np.unique(table[name].to_numpy(dtype=float)))],
        )

    @property
    def columns(self) -> list[tuple[str, str | None]]:
        """The input that each node reads, and the level that it indicates (None for a number)."""
        columns: list[tuple[str, str | None]] = []
        for name in self.features.inputs:
            levels = self.features.categories.get(name)
            if levels is None:
                columns.append((name, None))
            else:
                columns += [(name, level) for level in (levels[1:] if len(levels) == 2 else levels)]
        return columns

    @property
    def labels(self) -> list[str]:
        """A short name for each node, as on an axis."""
        return [
            label(name, name in self.logged) if level is None else f"{name}: {level}" for name, level in self.columns
        ]

    @property
    def meanings(self) -> list[str]:
        """What a reader gives for each node, before any logarithm."""
        return [name if level is None else f"1 if {name} is {level}, else 0" for name, level in self.columns]

    def encode(self, table: pd.DataFrame, unseen: str = "error") -> np.ndarray:
        """The (rows, nodes) values."""
        values = self.features.encode(table, logs=False, unseen=unseen)
        for column, (name, _) in zip(values.T, self.columns, strict=True):
            if name in self.logged:
                if (column <= 0).any():
                    row = table.index[column.argmin()]
                    raise InputError(f'The model takes the logarithm of "{name}", so row {row} needs a value above 0.')
                column[:] = np.log(column)
        return values


def label(name: str, log: bool) -> str:
    return f"ln of {name}" if log else str(name)
