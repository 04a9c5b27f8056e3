from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize

from mixlab.models.network.solves import DenseSolve
from mixlab.models.network.trainers import Epoch, gradient_descent, levenberg_marquardt, train

# NIST Statistical Reference Datasets, nonlinear regression (public domain): model, x, y, starts, certified values.
NIST = {
    "Misra1a": (
        lambda b, x: b[0] * (1 - np.exp(-b[1] * x)),
        "77.6 114.9 141.1 190.8 239.9 289.0 332.8 378.4 434.8 477.3 536.8 593.1 689.1 760.0",
        "10.07 14.73 17.94 23.93 29.61 35.18 40.02 44.82 50.76 55.05 61.01 66.40 75.47 81.78",
        [[500, 0.0001], [250, 0.0005]],
        [238.94212918, 5.5015643181e-4, 0.12455138894],
    ),
    "DanWood": (
        lambda b, x: b[0] * x ** b[1],
        "1.309 1.471 1.490 1.565 1.611 1.680",
        "2.138 3.421 3.597 4.340 4.882 5.660",
        [[1, 5], [0.7, 4]],
        [0.76886226176, 3.8604055871, 4.3173084083e-3],
    ),
    "Rat42": (
        lambda b, x: b[0] / (1 + np.exp(b[1] - b[2] * x)),
        "9 14 21 28 42 57 63 70 79",
        "8.93 10.8 18.59 22.33 39.35 56.11 61.73 64.62 67.08",
        [[100, 1, 0.1], [75, 2.5, 0.07]],
        [72.462237576, 2.6180768402, 6.7359200066e-2, 8.0565229338],
    ),
}


def least_squares(residuals, jacobian):
    def evaluate(w):
        model = SimpleNamespace(jacobian=lambda: jacobian(w), backpropagate=lambda errors: errors @ jacobian(w))
        return residuals(w), lambda: DenseSolve(model, residuals(w), w)

    return evaluate


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("name", NIST)
def test_solver_reaches_the_certified_nist_solution(name, start):
    model, x, y, starts, certified = NIST[name]
    x, y = (np.array(text.split(), dtype=float) for text in (x, y))

    def complex_step(b):
        return np.column_stack([model(b + 1e-30j * unit, x).imag / 1e-30 for unit in np.eye(len(b))])

    evaluate = least_squares(lambda b: model(b, x) - y, complex_step)
    with np.errstate(over="ignore"):
        kept, _ = train(levenberg_marquardt(evaluate, np.array(starts[start], dtype=float), min_gradient=0), 1000)
    np.testing.assert_allclose([*kept.weights, kept.mse * len(x)], certified, rtol=1e-6)
    assert kept.stop_reason == "mu_max"


def test_bayesian_regularisation_of_a_linear_model_maximises_its_evidence():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 8)) * np.geomspace(0.02, 2, 8)
    y = X @ rng.normal(size=8) + 0.5 * rng.normal(size=30)

    def minus_log_evidence(log_variances):
        covariance = np.exp(log_variances[0]) * np.eye(30) + np.exp(log_variances[1]) * X @ X.T
        return np.linalg.slogdet(covariance)[1] + y @ np.linalg.solve(covariance, y)

    noise, prior = np.exp(minimize(minus_log_evidence, [0, 0], method="Nelder-Mead", tol=1e-10).x)
    eigenvalues = np.linalg.eigvalsh(X.T @ X)
    evaluate = least_squares(lambda w: X @ w - y, lambda w: X)
    kept, _ = train(levenberg_marquardt(evaluate, np.ones(8), noise_floor=1e-9), 1000)
    assert kept.decay == pytest.approx(noise / prior, rel=1e-4)
    assert kept.gamma == pytest.approx(np.sum(eigenvalues / (eigenvalues + noise / prior)), rel=1e-4)
    np.testing.assert_allclose(kept.weights, np.linalg.solve(X.T @ X + noise / prior * np.eye(8), X.T @ y), atol=1e-4)


def test_momentum_follows_its_update_rule():
    epochs = gradient_descent(lambda w: (w @ w, 2 * w), np.array([1.0]), learning_rate=0.4, momentum=0.9)
    path = [next(epochs).weights[0] for _ in range(3)]
    np.testing.assert_allclose(path, [1, 1 - 0.08, 0.92 - 0.9 * 0.08 - 0.08 * 0.92])


def test_a_diverging_descent_returns_its_best_weights():
    kept, _ = train(gradient_descent(lambda w: (w @ w, 2 * w), np.array([1.0]), 50, 0), 1000)
    assert (kept.stop_reason, kept.weights[0]) == ("diverged", 1)


def test_early_stopping_waits_for_its_patience_and_keeps_the_lowest_epoch():
    errors = [5, 4, 4.5, 3, 3.5, 3, 3.2, 1]
    epochs = (Epoch(np.array([k]), 1, 1, 1) for k in range(len(errors)))
    kept, history = train(epochs, 100, lambda stack: np.take(errors, stack[:, 0]), patience=3)
    assert (kept.weights[0], kept.stop_reason) == (3, "validation")
    assert history["validation_mse"].tolist() == errors[:7]


@pytest.mark.parametrize("errors", [[5, 4, np.nan, 3, 6, 6, 6], [np.nan, 4, np.inf, 3, 6, 6, 6]])
def test_an_error_that_overflowed_does_not_hide_the_lowest_epoch(errors):
    epochs = (Epoch(np.array([k]), 1, 1, 1) for k in range(len(errors)))
    kept, history = train(epochs, 100, lambda stack: np.take(errors, stack[:, 0]), patience=3)
    assert (kept.weights[0], kept.stop_reason, len(history["mse"])) == (3, "validation", 7)


@pytest.mark.parametrize("max_epochs", [0, 63, 64, 500])
@pytest.mark.parametrize("patience", [1, 6, 64, 150])
def test_scoring_in_batches_stops_where_scoring_each_epoch_would(patience, max_epochs):
    errors = np.random.default_rng(patience).normal(-0.1, 1, 501).cumsum().round()
    last = next(k for k in range(501) if k == max_epochs or k - errors[: k + 1].argmin() >= patience)
    epochs = (Epoch(np.array([k]), 1, 1, 1) for k in range(501))
    kept, history = train(epochs, max_epochs, lambda stack: errors[stack[:, 0]], patience)
    assert kept.weights[0] == errors[: last + 1].argmin()
    assert history["validation_mse"].tolist() == errors[: last + 1].tolist()
    assert len(list(epochs)) == 500 - last  # none was run in vain
