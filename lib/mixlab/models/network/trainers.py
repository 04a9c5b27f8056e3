"""Training rules, which yield one epoch at a time up to one with a stop reason, and the loop that runs them."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from mixlab.models.network.solves import Solve

MU_MAX = 1e10
MIN_GRADIENT = 1e-7
SETTLING_EPOCHS = 20
START_DECAY, MIN_DECAY, MAX_DECAY = 0.01, 1e-10, 1e10
WARM_UP = 5  # epochs at START_DECAY: judged on the starting weights' error, small data looks like pure noise
BATCH = 64  # epochs


class Epoch(NamedTuple):
    weights: np.ndarray
    mse: float
    gradient: float  # length of the objective's gradient, per residual
    gamma: float
    mu: float = np.nan
    decay: float = 0.0  # α/β
    stop_reason: str = ""


def levenberg_marquardt(
    evaluate: Callable[[np.ndarray], tuple[np.ndarray, Callable[[], Solve]]],
    weights: np.ndarray,
    mu: float = 0.001,
    min_gradient: float = MIN_GRADIENT,
    noise_floor: float | None = None,
    tol: float = 2e-3,
) -> Iterator[Epoch]:
    """Minimise F = β·|e|² + α·|w|², yielding the start and then each accepted step (Hagan and Menhaj, 1994).

    `evaluate(w)` returns the residuals e and a function that linearises them there. A step that lowers F divides μ
    by 10; any other multiplies it by 10 and is tried again.

    Without `noise_floor`, α = 0 and β = 1. With it, each step after the fifth is followed by α = γ / (2|w|²) and
    β = (R − γ) / (2|e|²) (MacKay, 1992; Foresee and Hagan, 1997), the noise variance 1/(2β) is kept above the floor,
    and training ends once γ and F/β have moved by less than the fraction `tol` in 20 epochs.
    """
    residuals, linearise = evaluate(weights)
    n, sse, ssw = residuals.size, float(np.vdot(residuals, residuals)), float(weights @ weights)
    beta, gamma = 1.0, float(len(weights))
    decay = 0.0 if noise_floor is None else START_DECAY
    gammas: list[float] = []
    objectives: list[float] = []
    warm = False
    while True:
        solve, reason = linearise(), ""
        if noise_floor is not None:
            gamma, decay = _effective_parameters(solve, decay)
            if not warm:  # a fit that is about to stop must not do so at START_DECAY
                warm = len(gammas) > WARM_UP or _gradient(solve, weights, decay, n) < 10 * min_gradient
            if warm:
                noise = max(sse / max(n - gamma, 1e-6), noise_floor)
                beta = 1 / (2 * noise)
                decay = min(max(noise * gamma / max(ssw, 1e-100), MIN_DECAY), MAX_DECAY)
            gammas.append(gamma)
            objectives.append(sse + decay * ssw)
            if _settled(gammas, tol) and _settled(objectives, tol):
                reason = "converged"
        gradient = _gradient(solve, weights, decay, n)
        if gradient < min_gradient:
            reason = "min_gradient"
        epoch = Epoch(weights, sse / n, gradient, gamma, mu, decay, reason)
        yield epoch
        if reason:
            return

        objective = sse + decay * ssw
        while True:
            try:
                trial = weights + solve.step(decay + mu / beta, decay)
            except np.linalg.LinAlgError:
                pass  # counts as a rejected step
            else:
                residuals, linearise = evaluate(trial)
                sse, ssw = float(np.vdot(residuals, residuals)), float(trial.dot(trial))
                if sse + decay * ssw < objective:
                    break
            mu *= 10
            if mu > MU_MAX:
                yield epoch._replace(stop_reason="mu_max")
                return
        # Far below α, μ no longer changes the step, and climbing back would repeat the same rejected trial.
        weights, mu = trial, max(mu / 10, 0.01 * decay * beta, 1e-20)


def _gradient(solve: Solve, weights: np.ndarray, decay: float, n: int) -> float:
    gradient = solve.gradient + decay * weights
    return 2 * math.sqrt(gradient.dot(gradient)) / n


def _effective_parameters(solve: Solve, decay: float) -> tuple[float, float]:
    """γ, and the weight decay it holds for, raised if round-off made the matrix singular."""
    while True:
        try:
            return max(solve.effective_parameters(decay), 0.0), decay
        except np.linalg.LinAlgError:
            if decay > MAX_DECAY:
                raise
            decay *= 10


def _settled(values: list[float], tol: float) -> bool:
    recent = values[-SETTLING_EPOCHS - 1 :]
    return len(recent) > SETTLING_EPOCHS and min(recent) > (1 - tol) * max(recent)


def gradient_descent(
    mse_and_gradient: Callable[[np.ndarray], tuple[float, np.ndarray]],
    weights: np.ndarray,
    learning_rate: float,
    momentum: float,
) -> Iterator[Epoch]:
    """Batch descent on the mean squared error: Δw ← momentum·Δw − learning_rate·(1 − momentum)·gradient.

    If the error grows a millionfold, the last epoch yielded is the best one seen.
    """
    change, best = np.zeros_like(weights), None
    while True:
        mse, gradient = mse_and_gradient(weights)
        length = math.sqrt(gradient.dot(gradient))
        if best is not None and not mse < 1e6 * max(best.mse, 1):
            yield best._replace(stop_reason="diverged")
            return
        epoch = Epoch(weights, mse, length, len(weights))
        if length < MIN_GRADIENT:
            yield epoch._replace(stop_reason="min_gradient")
            return
        best = epoch if best is None or mse < best.mse else best
        yield epoch
        change = momentum * change - learning_rate * (1 - momentum) * gradient
        weights = weights + change


def train(
    epochs: Iterator[Epoch],
    max_epochs: int,
    validation_mse: Callable[[np.ndarray], np.ndarray] | None = None,
    patience: int = 6,
) -> tuple[Epoch, dict[str, np.ndarray]]:
    """Run a training rule until it stops. Returns the epoch to keep, with the stop reason, and the history.

    With `validation_mse`, which scores a stack of weight vectors, training ends after `patience` epochs without a new
    low, and the lowest epoch is kept. Epochs are scored in batches, none of which runs past the earliest such end.
    """
    records: list[tuple] = []
    validation: list[float] = []
    best, reason = 0, ""
    while not reason:
        last = min(best + patience, max_epochs) if validation_mse else max_epochs
        batch = list(islice(epochs, min(last + 1 - len(records), BATCH)))
        if validation_mse:
            errors = validation_mse(np.array([epoch.weights for epoch in batch]))
            errors = np.fmin(errors, np.inf)  # argmin would take a NaN for the lowest
            lowest = int(errors.argmin())
            if not validation or errors[lowest] < validation[best]:
                best, kept = len(records) + lowest, batch[lowest]
            validation += errors.tolist()
        else:
            best, kept = len(records) + len(batch) - 1, batch[-1]
        records += [epoch[1:-1] for epoch in batch]  # all but the weights and the stop reason
        if batch[-1].stop_reason:
            reason = batch[-1].stop_reason
        elif len(records) > best + patience:
            reason = "validation"
        elif len(records) > max_epochs:
            reason = "max_epochs"
    history = dict(zip(Epoch._fields[1:-1], np.array(records).T, strict=True))
    if validation:
        history["validation_mse"] = np.array(validation)
    return kept._replace(stop_reason=reason), history
