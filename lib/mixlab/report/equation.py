"""A fitted network written out as arithmetic, for use without this package."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mixlab.models.anfis.rules import signed
from mixlab.models.scaling import Scale
lazy from mixlab.models.network.regressor import NetworkRegressor

_ACTIVATIONS = {
    "tanh": "tanh({sum})",
    "logistic": "1 / (1 + exp(-({sum})))",
    "elu": "max({sum}, 0) + exp(min({sum}, 0)) - 1",
}


def equation_terms(network: NetworkRegressor, meanings: Sequence[str]) -> pd.DataFrame:
    """A row per input node: its symbol, what it stands for, its scaling and its weight into each first hidden unit."""
    scale, weights = network.x_scale_, network.layers_[0][:-1]
    terms = {"Symbol": symbols("u", len(weights)), "Meaning": meanings, "Centre": scale.offset, "Divisor": scale.width}
    return pd.DataFrame(terms | {f"Weight to h{j}": column for j, column in enumerate(weights.T, 1)})


def equation_lines(network: NetworkRegressor, digits: int = 6) -> list[str]:
    """The `network_statements` of a fitted estimator with one output."""
    return network_statements(network.layers_, network.activation, network.x_scale_, network.y_scale_, digits)


def network_statements(
    layers: Sequence[np.ndarray], activation: str, x_scale: Scale, y_scale: Scale, digits: int = 6
) -> list[str]:
    """y = β + Σⱼ wⱼ·f(βⱼ + Σᵢ wⱼᵢ·xᵢ) with its scaling, as statements that MATLAB and Python both run.

    They take the raw values u1, u2, … and end with y in the target's units. Hidden units are numbered on through the
    layers. No name from the table enters them. Weights have `digits` significant digits.

    >>> layers = [np.array([[2.0], [-0.5]]), np.array([[3.0], [1.0]])]
    >>> days, strength = Scale.range(np.array([[7], [91]])), Scale.range(np.array([[20], [60]]))
    >>> network_statements(layers, "tanh", days, strength)
    ['x1 = (u1 - 49) / 42', 'h1 = tanh(-0.5 + 2*x1)', 'y = 40 + 20 * (1 + 3*h1)']
    """
    feeding, count = symbols("x", len(layers[0]) - 1), 0
    scaling = enumerate(zip(*x_scale, strict=True), 1)
    lines = [f"x{i} = {scaled(f'u{i}', centre, width, digits)}" for i, (centre, width) in scaling]
    for layer in layers[:-1]:
        for weights in layer.T:
            count += 1
            net_input = weighted_sum(weights[-1], weights[:-1], feeding, digits)
            if activation == "elu":  # which uses its net input twice
                lines.append(f"z{count} = {net_input}")
                net_input = f"z{count}"
            lines.append(f"h{count} = {_ACTIVATIONS[activation].format(sum=net_input)}")
        feeding = symbols("h", count)[-layer.shape[1] :]
    output = weighted_sum(layers[-1][-1, 0], layers[-1][:-1, 0], feeding, digits)
    centre, width = y_scale.offset[0], y_scale.width[0]
    return [*lines, f"y = {centre:z.{_places(centre, width, digits)}g} + {width:.{digits}g} * ({output})"]


def symbols(letter: str, count: int) -> list[str]:
    return [f"{letter}{k}" for k in range(1, count + 1)]


def weighted_sum(constant: float, weights: Sequence[float] | np.ndarray, terms: Sequence[str], digits: int) -> str:
    """The constant, and then each weight times its term."""
    products = [f"{signed(weight, digits)}*{term}" for weight, term in zip(weights, terms, strict=True)]
    return " ".join([f"{constant:z.{digits}g}", *products])


def scaled(symbol: str, centre: float, width: float, digits: int) -> str:
    """(symbol − centre) / width.

    >>> scaled("u1", 10_000_000.125, 2.5, 4)
    '(u1 - 10000000.125) / 2.5'
    """
    return f"({symbol} {signed(-centre, _places(centre, width, digits))}) / {width:.{digits}g}"


def _places(centre: float, width: float, digits: int) -> int:
    """The significant digits that give a centre as finely as `digits` give the width about it."""
    return digits + int(np.ceil(np.log10(max(abs(centre) / width, 1))))
