"""The three forms of a chosen model, as plain arrays. Each maps (rows, nodes) values to the target on its scale."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mixlab.lab.model.chosen.runs import Runs
from mixlab.lab.model.fitted import Json
from mixlab.models.anfis.system import FuzzySet, FuzzySystem
from mixlab.models.network.layers import forward
from mixlab.models.scaling import Scale


@dataclass
class Network:
    """y = y_scale.undo(layers(x_scale.apply(u))). A layer is (fan-in + 1, fan-out), with its biases in the last row."""

    kind: ClassVar[str] = "network"
    layers: list[np.ndarray]
    activation: str
    x_scale: Scale
    y_scale: Scale

    def predict(self, U: np.ndarray) -> np.ndarray:
        return self.y_scale.undo(forward(self.layers, self.x_scale.apply(U), self.activation))[:, 0]

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Json) -> Self:
        x_scale, y_scale = (Scale(*floats(saved[key])) for key in ("x_scale", "y_scale"))
        return cls([floats(layer) for layer in saved["layers"]], saved["activation"], x_scale, y_scale)


@dataclass
class RuleBase:
    """A Sugeno system whose inputs are the nodes, in order."""

    kind: ClassVar[str] = "anfis"
    system: FuzzySystem

    def predict(self, U: np.ndarray) -> np.ndarray:
        return self.system.predict(U)

    def to_json(self) -> Json:
        values = vars(self.system).items()
        return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in values}

    @classmethod
    def from_json(cls, saved: Json) -> Self:
        lowest, highest = saved["target_range"]
        system = FuzzySystem(
            inputs=tuple(saved["inputs"]),
            target=saved["target"],
            low=np.array(saved["low"], dtype=float),
            high=np.array(saved["high"], dtype=float),
            target_range=(lowest, highest),
            sets=tuple(map(_fuzzy_sets, saved["sets"])),
            antecedents=np.array(saved["antecedents"], dtype=int),
            consequents=np.array(saved["consequents"], dtype=float),
        )
        return cls(system)


def _fuzzy_sets(saved: list[list[Any]]) -> tuple[FuzzySet, ...]:
    return tuple(FuzzySet(name, shape, tuple(map(float, parameters))) for name, shape, parameters in saved)


@dataclass
class Coding:
    """Coded factors = shift + u·weights: a number on −1 … 1, and k levels as k − 1 columns that sum to zero."""

    shift: np.ndarray  # (columns,)
    weights: np.ndarray  # (nodes, columns)
    factors: np.ndarray  # (columns,): the position of each column's input

    def products(self, U: np.ndarray, powers: np.ndarray) -> np.ndarray:
        """A column for each row of `powers` (products, columns): the coded columns to those powers, multiplied."""
        coded, products = self.shift + U @ self.weights, np.ones((len(U), len(powers)))
        for column, power in zip(coded.T, powers.T, strict=True):
            products[:, power > 0] *= column[:, None] ** power[power > 0]
        return products


@dataclass
class Polynomial:
    """y = Σ coefficient · Π coded^power, fitted by least squares to the means of `runs`."""

    kind: ClassVar[str] = "surface"
    coding: Coding
    powers: np.ndarray  # (coefficients, coded columns); the first row, of zeros, is the intercept's
    coefficients: np.ndarray
    aliases: list[list[str]]  # a term that could not be estimated, and then those that account for it
    runs: Runs

    def predict(self, U: np.ndarray) -> np.ndarray:
        return self.products(U) @ self.coefficients

    def products(self, U: np.ndarray) -> np.ndarray:
        return self.coding.products(U, self.powers)

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Json) -> Self:
        coding = Coding(**{key: np.array(values) for key, values in saved["coding"].items()})
        runs = Runs(**{key: np.array(values) for key, values in saved["runs"].items()})
        return cls(coding, np.array(saved["powers"], dtype=int), floats(saved["coefficients"]), saved["aliases"], runs)


type Form = Network | RuleBase | Polynomial


def floats(values: Any) -> np.ndarray:
    return np.array(values, dtype=float)
