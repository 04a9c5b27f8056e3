"""The parts of ANFIS against independent calculations."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from scipy.linalg import orth

from mixlab.models.anfis.consequents import RIDGES, Gram, Primal, ridge_path
from mixlab.models.anfis.memberships import SHAPES
from mixlab.models.anfis.partitions import Partition
from mixlab.models.anfis.subtractive import cluster_centres
from mixlab.models.anfis.sugeno import Premises, terms

RIDGE = 0.03


@pytest.fixture(params=[4, 24, 360], ids=["many blocks", "few blocks", "one block"])
def blocks(request, monkeypatch):
    monkeypatch.setattr("mixlab.models.anfis.consequents.BLOCK_WIDTH", request.param)


def case(shape, order, smoothing, counts=(3, 2, 4, 3), rows=40):
    rng = np.random.default_rng(0)
    x = rng.random((4, rows))
    y = np.sin(5 * x[0]) * x[1] + rng.normal(0, 0.1, rows)
    if counts:
        partition = Partition.grid(SHAPES[shape], np.array(counts))
    else:
        partition = Partition.clusters(SHAPES[shape], x.T[:5], np.arange(4), 0.8)
    partition = partition.moved(rng.normal(0, 0.03, partition.parameters.shape))
    return Premises.start(partition, order, smoothing), x, y


def solved(form, premises, x, y):
    problem = form(premises.factors(x, premises.partition.degrees(x)), orth(terms(x).T).T, y)
    problem.solve(RIDGE)
    return problem


def rule_matrix(factors):
    return np.array([reduce(np.kron, columns) for columns in zip(*(factor.T for factor in factors), strict=True)])


def direct(features, x, y, ridge):
    """Ridge regression with a free linear trend, as one stacked least-squares problem."""
    penalty = np.sqrt(ridge) * np.eye(features.shape[1], features.shape[1] + len(x) + 1)
    design = np.vstack([np.hstack([features, terms(x).T]), penalty])
    return np.linalg.lstsq(design, np.r_[y, np.zeros(len(penalty))])[0]


@pytest.mark.parametrize("form", [Gram, Primal])
@pytest.mark.parametrize("order", [0, 1])
def test_both_forms_equal_the_direct_solve(blocks, form, order):
    premises, x, y = case("triangle", order, 0.3)
    problem = solved(form, premises, x, y)
    features = rule_matrix(problem.factors)
    weights, trend = np.split(direct(features, x, y, RIDGE), [-5])
    np.testing.assert_allclose(problem.weights(), weights, atol=1e-11)
    np.testing.assert_allclose(problem.predict(problem.factors), features @ weights, atol=1e-11)
    np.testing.assert_allclose(problem.fitted(), features @ weights, atol=1e-11)
    np.testing.assert_allclose(problem.residuals, y - features @ weights - trend @ terms(x), atol=1e-11)


@pytest.mark.parametrize(("size", "rank"), [(1, 1), (2, 0), (30, 4), (30, 30)])
def test_the_ridge_path_equals_a_solve_per_ridge_and_reads_one_triangle(size, rank):
    rng = np.random.default_rng(0)
    root, right, ridges = rng.normal(size=(size, rank)), rng.normal(size=size), np.array([100, 1, 1e-4])
    shifted = root @ root.T + ridges[:, None, None] * np.eye(size)
    expected = np.linalg.solve(shifted, right) @ right, np.linalg.slogdet(shifted / ridges[:, None, None])[1]
    np.testing.assert_allclose(ridge_path(np.tril(root @ root.T), right, ridges), expected)


@pytest.mark.parametrize("form", [Gram, Primal])
@pytest.mark.parametrize("rows", [12, 40])
def test_a_problem_can_be_solved_again_after_any_other_use(blocks, form, rows):
    premises, x, y = case("triangle", 1, 0, rows=rows)
    fresh, used = solved(form, premises, x, y), solved(form, premises, x, y)
    used.solve(5)
    list(used.pulls())
    used.choose_ridge(None)
    used.solve(RIDGE)
    assert used.misfit == pytest.approx(fresh.misfit)
    np.testing.assert_allclose(np.concatenate(list(used.pulls())), np.concatenate(list(fresh.pulls())), atol=1e-12)


@pytest.mark.parametrize("form", [Gram, Primal])
def test_the_ridge_maximises_the_evidence(form):
    premises, x, y = case("bell", 0, 0)
    problem = solved(form, premises, x, y)
    features = rule_matrix(problem.factors)
    contrasts = np.linalg.svd(terms(x))[2][5:]

    def misfit(ridge):
        covariance = np.eye(35) + contrasts @ features @ features.T @ contrasts.T / ridge
        return (
            35 * np.log(contrasts @ y @ np.linalg.solve(covariance, contrasts @ y)) + np.linalg.slogdet(covariance)[1]
        )

    assert problem.misfit == pytest.approx(misfit(RIDGE))
    least, ridge = problem.choose_ridge(None)
    assert least == pytest.approx(misfit(ridge))
    assert misfit(ridge / 2) > least < misfit(ridge * 2)


def test_with_rows_to_spare_the_ridge_minimises_the_leave_one_out_error():
    premises, x, y = case("gaussian", 0, 0, counts=(4, 2, 1, 1))
    problem = solved(Primal, premises, x, y)
    features = rule_matrix(problem.factors)
    design = np.hstack([features, terms(x).T])

    def error(ridge):
        fits = [direct(features[kept], x[:, kept], y[kept], ridge) for kept in ~np.eye(len(y), dtype=bool)]
        return np.sum(((design * fits).sum(1) - y) ** 2)

    ridges = RIDGES * (features**2).sum(1).mean()
    assert problem.choose_ridge(None)[1] == pytest.approx(min(ridges, key=error))


@pytest.mark.parametrize("form", [Gram, Primal])
@pytest.mark.parametrize(("order", "smoothing"), [(0, 0), (1, 0), (1, 0.3)])
@pytest.mark.parametrize(
    ("shape", "counts"), [*((shape, (3, 2, 4, 3)) for shape in SHAPES), ("gaussian", ()), ("bell", ())]
)
def test_gradient_equals_finite_differences(blocks, form, shape, counts, order, smoothing):
    premises, x, y = case(shape, order, smoothing, counts)
    partition = premises.partition

    def loss(change):
        moved = replace(partition, parameters=partition.parameters + change.reshape(partition.parameters.shape))
        return solved(form, replace(premises, partition=moved), x, y).loss

    differences = [(loss(h) - loss(-h)) / 2e-6 for h in 1e-6 * np.eye(partition.parameters.size)]
    descent = premises.descent(x, partition.degrees(x), solved(form, premises, x, y))
    np.testing.assert_allclose(-2 * descent.ravel(), differences, atol=1e-7)


@pytest.mark.parametrize("smoothing", [0, 0.3])
@pytest.mark.parametrize("counts", [(3, 2, 4, 3), (4, 4, 4, 3)])
def test_both_forms_give_one_gradient_when_consequents_far_outnumber_rows(blocks, counts, smoothing):
    premises, x, y = case("triangle", 1, smoothing, counts, rows=15)
    degrees = premises.partition.degrees(x)
    gram, primal = (premises.descent(x, degrees, solved(form, premises, x, y)) for form in (Gram, Primal))
    np.testing.assert_allclose(gram, primal, atol=1e-10)


@pytest.mark.parametrize("shape", SHAPES)
def test_neighbouring_sets_start_by_crossing_at_one_half(shape):
    parameters = Partition.grid(SHAPES[shape], np.array([3])).parameters
    degrees = np.exp(SHAPES[shape].log_degrees(parameters, np.array([[0, 0.25], [0.5, 0.25], [1, 0.75]])))
    np.testing.assert_allclose(degrees, [[1, 0.5]] * 3)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_step_leaves_a_value_outside_every_set(shape):
    rng = np.random.default_rng(0)
    partition = Partition.grid(SHAPES[shape], np.array([2, 5]))
    x = np.tile(np.linspace(0, 1, 501), (2, 1))
    for _ in range(50):
        degrees = partition.moved(rng.normal(0, 1, partition.parameters.shape)).degrees(x)
        np.testing.assert_allclose([group.sum(0) for group in partition.by_group(degrees)], 1)


def test_clustering_finds_planted_centres_and_ignores_a_stray_point():
    rng = np.random.default_rng(0)
    planted = np.array([[0.1, 0.1], [0.9, 0.2], [0.5, 0.9]])
    points = np.vstack([planted.repeat([900, 600, 300], 0) + rng.normal(0, 0.03, (1800, 2)), [0, 1]])
    np.testing.assert_allclose(points[cluster_centres(points)], planted, atol=0.02)


@pytest.mark.parametrize(("place", "clusters"), [(0.25, 1), (0.9, 2)])
def test_a_middling_cluster_counts_only_when_far_away(place, clusters):
    assert len(cluster_centres(np.repeat([[0.0], [place]], [10, 4], 0))) == clusters
