"""The linear scaling that estimators learn inside `fit`, so that it sees training rows only."""

from typing import NamedTuple

import numpy as np


class Scale(NamedTuple):
    """scaled = (raw − offset) / width, column by column. A constant column has width 1."""

    offset: np.ndarray
    width: np.ndarray

    @classmethod
    def standard(cls, values: np.ndarray) -> Scale:
        """To mean 0 and standard deviation 1."""
        return cls(values.mean(axis=0), np.where(varies(values), values.std(axis=0), 1.0))

    @classmethod
    def range(cls, values: np.ndarray) -> Scale:
        """To the range −1 … 1."""
        low, high = values.min(axis=0), values.max(axis=0)
        return cls((high + low) / 2, np.where(varies(values), (high - low) / 2, 1.0))

    def apply(self, raw: np.ndarray) -> np.ndarray:
        return (raw - self.offset) / self.width

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * self.width + self.offset


def varies(values: np.ndarray) -> np.ndarray:
    """Which columns vary by more than round-off."""
    return np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)
