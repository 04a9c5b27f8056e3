"""Three ways to solve one linear system, the Levenberg-Marquardt step δ:

    (JᵀJ + damping·I)·δ = −(Jᵀe + decay·w)

Each also gives the effective number of parameters γ = P − decay·tr((JᵀJ + decay·I)⁻¹). They agree to round-off and
differ in the size of the matrix that is factorised: P weights, the hidden weights alone, or R residuals.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Protocol

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dlauum, dpotrs

from mixlab.errors import InputError
from mixlab.models.network.layers import Pass
from mixlab.models.network.symmetric import cholesky, degrees_of_freedom, gram, inverse_factor, invert, ridge_solve

MAX_SYSTEM = 10_000  # a matrix of this order takes 0.8 GB


class Solve(Protocol):
    """The system at one point. The last point of plain training is asked only for its gradient."""

    gradient: np.ndarray  # Jᵀe

    def step(self, damping: float, decay: float) -> np.ndarray: ...

    def effective_parameters(self, decay: float) -> float: ...


class DenseSolve:
    """By factorising JᵀJ. It asks no more of the network than `jacobian` and `backpropagate`."""

    def __init__(self, network: Pass, residuals: np.ndarray, weights: np.ndarray) -> None:
        self.network, self.weights, self.gradient = network, weights, network.backpropagate(residuals)

    @cached_property
    def gram(self) -> np.ndarray:
        return gram(self.network.jacobian().T)

    def step(self, damping: float, decay: float) -> np.ndarray:
        return -ridge_solve(self.gram, damping, self.gradient + decay * self.weights)

    def effective_parameters(self, decay: float) -> float:
        return degrees_of_freedom(self.gram, decay)


class ResidualSolve:
    """By factorising JJᵀ, which is built layer by layer without J: for more weights than residuals."""

    def __init__(self, network: Pass, residuals: np.ndarray, weights: np.ndarray) -> None:
        self.network, self.residuals, self.weights = network, residuals, weights
        self.gradient = network.backpropagate(residuals)

    @cached_property
    def along_weights(self) -> np.ndarray:
        return self.network.along_weights()

    @cached_property
    def gram(self) -> np.ndarray:
        network, (m, n) = self.network, self.residuals.shape
        # A layer adds (its sensitivities' Gram matrix) ∘ (its inputs' Gram matrix), in m × m blocks of n × n.
        terms = []
        for units, signal in zip(network.sensitivities(), network.signals, strict=False):
            terms.append(dsyrk(1.0, units.reshape(-1, m * n).T, lower=1))
            blocks = terms[-1].T.reshape(m, n, m, n)
            blocks *= signal.T.dot(signal)[:, None]
        total = sum(terms[1:], terms[0])
        output_layer = dsyrk(1.0, network.signals[-1].T, lower=1)
        for start in range(0, m * n, n):
            total[start : start + n, start : start + n] += output_layer
        return total

    def step(self, damping: float, decay: float) -> np.ndarray:
        shrink = decay / damping
        dual = ridge_solve(self.gram, damping, (shrink * self.along_weights - self.residuals).ravel())
        return self.network.backpropagate(dual.reshape(self.residuals.shape)) - shrink * self.weights

    def effective_parameters(self, decay: float) -> float:
        return degrees_of_freedom(self.gram, decay)


class SchurSolve:
    """For one hidden layer and several outputs, by eliminating the output layer.

    With H the hidden outputs, G the row-wise Kronecker product of the slopes and the inputs, and V the output weights
    repeated for each input, JᵀJ has the hidden block (GᵀG) ∘ (VᵀV) and the output block I ⊗ HᵀH. The Schur complement
    S = (GᵀG − GᵀH·(HᵀH + λI)⁻¹·HᵀG) ∘ (VᵀV) + λI has the size of the hidden layer's weights, whatever the outputs.
    """

    def __init__(self, network: Pass, residuals: np.ndarray, weights: np.ndarray) -> None:
        self.weights, self.gradient = weights, network.backpropagate(residuals)
        inputs, hidden = network.signals
        G = (network.slopes[0][:, None] * inputs).reshape(-1, inputs.shape[1])
        self.V = network.layers[1][:-1].repeat(len(inputs), axis=0)
        self.GG, self.HH, self.HG, self.VV = gram(G), gram(hidden), hidden.dot(G.T), gram(self.V)

    def _eliminate(self, ridge: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """L⁻¹ for LLᵀ = HᵀH + λI, then Z = L⁻¹HᵀG, and the factor of S."""
        inverse = inverse_factor(self.HH, ridge)
        Z = inverse.dot(self.HG)
        complement = dsyrk(-1.0, Z.T, beta=1.0, c=self.GG, lower=1)
        complement *= self.VV
        return inverse, Z, cholesky(complement, ridge)

    def step(self, damping: float, decay: float) -> np.ndarray:
        inverse, Z, factor = self._eliminate(damping)
        right = -self.gradient - decay * self.weights
        n_hidden, n_outputs = self.V.shape
        reduced = right[n_hidden:].reshape(n_outputs, -1).dot(inverse.T)
        hidden = dpotrs(factor, right[:n_hidden] - np.vecdot(self.V, Z.T.dot(reduced.T)), lower=1)[0]
        output = (reduced - (self.V.T * hidden).dot(Z.T)).dot(inverse)
        return np.concatenate([hidden, output.ravel()])

    def effective_parameters(self, decay: float) -> float:
        inverse, Z, factor = self._eliminate(decay)
        S_inverse = dlauum(invert(factor), lower=1, overwrite_c=1)[0]
        coupling = dsyrk(1.0, inverse.T.dot(Z).T, lower=1)
        coupling *= self.VV
        # Only lower triangles are held: count them twice, and the diagonal once.
        cross = 2 * coupling.ravel("F") @ S_inverse.ravel("F") - coupling.diagonal() @ S_inverse.diagonal()
        trace = S_inverse.trace() + self.V.shape[1] * np.vdot(inverse.T, inverse.T) + cross
        return len(self.weights) - decay * float(trace)


SOLVES: dict[str, Callable[[Pass, np.ndarray, np.ndarray], Solve]] = {  # from a pass, its residuals and its weights
    "dense": DenseSolve,
    "residual": ResidualSolve,
    "schur": SchurSolve,
}


def system_sizes(sizes: Sequence[int], n_rows: int) -> dict[str, float]:
    """The order of the matrix that each applicable solve factorises; the smallest is the fastest."""
    weights = [(fan_in + 1) * fan_out for fan_in, fan_out in pairwise(sizes)]
    orders: dict[str, float] = {"dense": sum(weights), "residual": n_rows * sizes[-1]}
    if len(sizes) == 3:
        orders["schur"] = 1.25 * weights[0] + 10  # it also rebuilds its matrix at each damping
    return orders


def choose_solve(name: str, sizes: Sequence[int], n_rows: int) -> str:
    """The solve of that name if it applies, or for "auto" the fastest, for a network of these sizes."""
    orders = system_sizes(sizes, n_rows)
    chosen = min(orders, key=orders.__getitem__) if name == "auto" else name
    if chosen not in orders:
        raise InputError('solve="schur" needs exactly one hidden layer.')
    if orders[chosen] > MAX_SYSTEM:
        raise InputError(
            f"{orders['dense']:,} weights on {orders['residual']:,} measurements is too large for Levenberg-Marquardt: "
            f'keep one of them under {MAX_SYSTEM:,}, or use trainer="momentum".'
        )
    return chosen
