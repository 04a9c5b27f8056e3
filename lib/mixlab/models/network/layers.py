"""A feed-forward network as plain arrays: its starting weights, outputs and derivatives.

A layer is a (fan-in + 1, fan-out) matrix with the biases in its last row. The weight vector lists the layers in
order, unit by unit. Signals are (units, rows), so that each array operation runs along the longest axis.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit


class Activation(NamedTuple):
    function: Callable[..., np.ndarray]  # takes `out`, as a NumPy function does
    slope: Callable[[np.ndarray], np.ndarray]  # in terms of the unit's output
    output_range: tuple[float, float]
    active_width: float  # relative to tanh


def _tanh(z: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """As 1 − 2 / (1 + e²ᶻ), which on some processors takes half the time of NumPy's tanh."""
    if z.size < 600:  # too few to repay the extra calls
        return np.tanh(z, out=out)
    out = np.multiply(z, 2.0, out=out)
    with np.errstate(over="ignore"):
        np.exp(out, out=out)
    out += 1.0
    np.divide(-2.0, out, out=out)
    out += 1.0
    return out


def _elu(z: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    return np.maximum(z, np.exp(np.minimum(z, 0.0)) - 1.0, out=out)


ACTIVATIONS = {
    "tanh": Activation(_tanh, lambda a: 1.0 - a * a, output_range=(-1, 1), active_width=1),
    "logistic": Activation(expit, lambda a: a - a * a, output_range=(0, 1), active_width=2),
    "elu": Activation(_elu, lambda a: np.minimum(a, 0.0) + 1.0, output_range=(-1, 1), active_width=1),
}


def with_ones(X: np.ndarray) -> np.ndarray:
    """The (inputs + 1, rows) signal of a (rows, inputs) table."""
    signal = np.ones((X.shape[1] + 1, len(X)))
    signal[:-1] = X.T
    return signal


def unpack(weights: np.ndarray, sizes: Sequence[int]) -> list[np.ndarray]:
    """The layers of a weight vector, or of a stack of them, as views. `sizes` runs from the inputs to the outputs."""
    layers, start, stack = [], 0, weights.shape[:-1]
    for fan_in, fan_out in pairwise(sizes):
        stop = start + (fan_in + 1) * fan_out
        layers.append(weights[..., start:stop].reshape(*stack, fan_out, fan_in + 1).mT)
        start = stop
    return layers


def nguyen_widrow(X: np.ndarray, sizes: Sequence[int], activation: str, rng: np.random.RandomState) -> np.ndarray:
    """Starting weights that spread the units' active regions over the range of X (Nguyen and Widrow, 1990).

    Each unit's weights have length 0.7·N^(1/d) on inputs mapped to −1 … 1, and the biases are evenly spaced over
    that length. An input that does not vary gets no weight, since no row could ever correct it.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    units = []
    for fan_in, fan_out in pairwise(sizes[:-1]):
        length = 0.7 * fan_out ** (1 / fan_in) * ACTIVATIONS[activation].active_width
        direction = rng.uniform(-1, 1, (fan_out, fan_in))
        direction *= length / np.linalg.norm(direction, axis=1, keepdims=True)
        weights = np.divide(2 * direction, high - low, out=np.zeros_like(direction), where=high - low > 1e-6)
        spacing = np.linspace(-1, 1, fan_out) * np.sign(direction[:, 0]) if fan_out > 1 else 0
        units.append(np.column_stack([weights, length * spacing - weights @ (high + low) / 2]))
        low, high = (np.full(fan_out, end) for end in ACTIVATIONS[activation].output_range)
    units.append(rng.uniform(-1, 1, (sizes[-1], sizes[-2] + 1)) / np.sqrt(sizes[-2] + 1))
    return np.concatenate([layer.ravel() for layer in units])


class Pass:
    """One forward pass, kept for its derivatives. J is the Jacobian of `outputs.ravel()` in the weights.

    On a laboratory table the time goes into calling NumPy, not into arithmetic, and `dot` is a quicker call than `@`.
    """

    def __init__(self, layers: Sequence[np.ndarray], inputs: np.ndarray, activation: str) -> None:
        self.layers, self.activation = layers, ACTIVATIONS[activation]
        self.signals = [inputs]  # into each layer, with a last row of ones for the biases
        for layer in layers[:-1]:
            self.signals.append(np.empty((layer.shape[1] + 1, inputs.shape[1])))
            self.signals[-1][-1] = 1.0
        self.run()

    def run(self) -> None:
        """Make the pass, or make it again once the layers have changed in place."""
        for k, layer in enumerate(self.layers[:-1]):
            self.activation.function(layer.T.dot(self.signals[k]), out=self.signals[k + 1][:-1])
        self.outputs = self.layers[-1].T.dot(self.signals[-1])
        self._slopes: list[np.ndarray] = []

    @property
    def slopes(self) -> list[np.ndarray]:
        """The activation's slope at each hidden unit and row."""
        if not self._slopes:
            self._slopes = [self.activation.slope(signal[:-1]) for signal in self.signals[1:]]
        return self._slopes

    def backpropagate(self, errors: np.ndarray) -> np.ndarray:
        """Jᵀ·errors, for errors shaped like the outputs."""
        parts, slopes = [errors.dot(self.signals[-1].T)], self.slopes
        for k in reversed(range(len(slopes))):
            errors = self.layers[k + 1][:-1].dot(errors)
            errors *= slopes[k]
            parts.append(errors.dot(self.signals[k].T))
        return np.concatenate(parts[::-1], axis=None)

    def along_weights(self) -> np.ndarray:
        """J·w, shaped like the outputs."""
        change = self.layers[0].T.dot(self.signals[0])
        for layer, signal, slope in zip(self.layers[1:], self.signals[1:], self.slopes, strict=True):
            change = layer.T.dot(signal) + layer[:-1].T.dot(slope * change)
        return change

    def sensitivities(self) -> list[np.ndarray]:
        """Per hidden layer, the derivative of each output in each unit's net input: (units, outputs, rows)."""
        found = [self.layers[-1][:-1, :, None] * self.slopes[-1][:, None]]
        for k in reversed(range(len(self.layers) - 2)):
            later = found[-1].reshape(len(found[-1]), -1)
            by_output = self.layers[k + 1][:-1].dot(later).reshape(-1, *self.outputs.shape)
            found.append(by_output * self.slopes[k][:, None])
        return found[::-1]

    def jacobian(self) -> np.ndarray:
        """J in full: (outputs × rows, weights)."""
        n_outputs, n_rows = self.outputs.shape
        transposed = np.empty((sum(layer.size for layer in self.layers), n_outputs, n_rows))
        start = 0
        for units, signal in zip([*self.sensitivities(), _identity(n_outputs)], self.signals, strict=True):
            stop = start + len(units) * len(signal)
            block = transposed[start:stop].reshape(len(units), len(signal), n_outputs, n_rows)
            np.multiply(units[:, None], signal[:, None], out=block)
            start = stop
        return transposed.reshape(start, -1).T


@cache
def _identity(n_outputs: int) -> np.ndarray:
    """The output layer's sensitivities."""
    return np.eye(n_outputs)[:, :, None]


def forward(layers: Sequence[np.ndarray], X: np.ndarray, activation: str) -> np.ndarray:
    """The (rows, outputs) values of a network, or of a stack of them, at scaled (rows, inputs).

    >>> forward([np.array([[2.0], [0.0]]), np.array([[3.0], [1.0]])], np.array([[0.5]]), "tanh").round(4)
    array([[3.2848]])
    """
    *hidden, last = layers
    for layer in hidden:
        X = ACTIVATIONS[activation].function(X @ layer[..., :-1, :] + layer[..., -1:, :])
    return X @ last[..., :-1, :] + last[..., -1:, :]
