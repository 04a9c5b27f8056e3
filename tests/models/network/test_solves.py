import math

import numpy as np
import pytest

from mixlab.models.network.layers import ACTIVATIONS, Pass, forward, nguyen_widrow, unpack, with_ones
from mixlab.models.network.solves import SOLVES, system_sizes

SHAPES = [(3, 5, 1), (3, 4, 7), (2, 30, 3), (1, 1, 1), (4, 5, 3, 2), (2, 3, 3, 3, 1)]


def problem(sizes, activation="tanh", n=11):
    rng = np.random.RandomState(0)
    X = rng.normal(size=(n, sizes[0]))
    weights = nguyen_widrow(X, sizes, activation, rng)
    network = Pass(unpack(weights, sizes), with_ones(X), activation)
    return X, weights, network, rng.normal(size=network.outputs.shape)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("sizes", SHAPES)
def test_jacobian_matches_finite_differences(sizes, activation):
    X, weights, network, residuals = problem(sizes, activation)

    def outputs(w):
        return forward(unpack(w, sizes), X, activation).T.ravel()

    differences = np.column_stack([outputs(weights + h) - outputs(weights - h) for h in 1e-6 * np.eye(len(weights))])
    J = network.jacobian()
    np.testing.assert_allclose(J, differences / 2e-6, atol=1e-6)
    np.testing.assert_allclose(network.backpropagate(residuals), J.T @ residuals.ravel(), atol=1e-12)
    np.testing.assert_allclose(network.along_weights().ravel(), J @ weights, atol=1e-12)


@pytest.mark.parametrize("decay", [0, 0.03])
@pytest.mark.parametrize(("sizes", "name"), [(sizes, name) for sizes in SHAPES for name in system_sizes(sizes, 11)])
def test_every_solve_gives_the_textbook_step_and_gamma(sizes, name, decay):
    _, weights, network, residuals = problem(sizes)
    J, identity = network.jacobian(), np.eye(len(weights))
    solve = SOLVES[name](network, residuals, weights)
    for damping in (0.05, 7.0):
        expected = -np.linalg.solve(J.T @ J + damping * identity, J.T @ residuals.ravel() + decay * weights)
        np.testing.assert_allclose(solve.step(damping, decay), expected, atol=1e-9)
    eigenvalues = np.linalg.eigvalsh(J.T @ J)
    assert solve.effective_parameters(0.03) == pytest.approx(np.sum(eigenvalues / (eigenvalues + 0.03)), abs=1e-8)


def test_nguyen_widrow_spreads_the_units_over_the_inputs_range():
    X = np.linspace(10, 30, 50)[:, None]
    hidden, _ = unpack(nguyen_widrow(X, (1, 5, 1), "tanh", np.random.RandomState(0)), (1, 5, 1))
    np.testing.assert_allclose(np.sort(-hidden[1] / hidden[0]), [10, 15, 20, 25, 30])
    np.testing.assert_allclose(np.abs(hidden[0]), 0.7 * 5 / 10)


@pytest.mark.parametrize("n", [50, 5000])
def test_the_activations_are_the_textbook_ones_however_far_out(n):
    z = np.concatenate([np.linspace(-20, 20, n), [-1e300, -800, -1e-20, 0, 800, 1e300]])
    with np.errstate(over="raise"):
        tanh, elu = (ACTIVATIONS[name].function(z) for name in ("tanh", "elu"))
    np.testing.assert_allclose(tanh, [math.tanh(each) for each in z], rtol=0, atol=1e-15)
    np.testing.assert_allclose(elu, [each if each > 0 else math.expm1(each) for each in z], rtol=0, atol=1e-15)


@pytest.mark.parametrize("sizes", SHAPES)
def test_a_stack_of_networks_gives_the_outputs_of_each(sizes):
    X, weights, *_ = problem(sizes)
    stack = np.array([weights, -weights, weights[::-1]])
    expected = [Pass(unpack(each, sizes), with_ones(X), "tanh").outputs.T for each in stack]
    np.testing.assert_allclose(forward(unpack(stack, sizes), X, "tanh"), expected, atol=1e-13)
