"""Jang's (1993) hybrid learning rule, and the choice of the ridge and the smoothing that go with it.

Here x is (inputs, rows), scaled to [0, 1], and y is standardised. A misfit is −2·log evidence: lower is better.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import orth

from mixlab.models.anfis.consequents import LeastSquares, least_squares, ridge_unit
from mixlab.models.anfis.partitions import Partition
from mixlab.models.anfis.sugeno import Premises, Sugeno, terms

STEP_GRAIN = 2.0**-20  # steps are rounded to this, so that round-off cannot grow from epoch to epoch
FREE_MOVE = 0.3  # the sets can move about this far in all before the evidence must pay much for it
LIGHT_RIDGE = 1e-3  # times `ridge_unit`: light enough for the sets to follow a signal that they cannot yet express
STRONG_EVIDENCE = 6  # a difference of misfits, which is odds of 20 to 1
PATIENCE = 10  # epochs without progress after which the run under the light ridge is given up
SAMPLE_ROWS = 600  # enough to place the sets, and an epoch's cost grows with the cube of the equations
FINISHING_EPOCHS = 3  # on all rows, to win back the accuracy that the sample costs


class Rows:
    """Training rows, with the trend that all rules share: linear if the consequents are and the rows allow it."""

    def __init__(self, x: np.ndarray, y: np.ndarray, start: Premises) -> None:
        self.x, self.y = x, y
        enough = len(y) >= 2 * (len(x) + 1) or start.partition.n_rules == 1
        self.trend_terms = terms(x) if start.order == 1 and enough else np.ones((1, len(y)))
        self.basis = np.ascontiguousarray(orth(self.trend_terms.T, rcond=1e-8).T)
        self._latest: tuple[Premises, np.ndarray, LeastSquares] | None = None

    def pose(self, premises: Premises) -> tuple[np.ndarray, LeastSquares]:
        """The degrees and the problem. The latest are kept, since a stage often starts where the one before ended."""
        if self._latest is None or self._latest[0] is not premises:
            self._latest = None  # frees its memory first
            degrees = premises.partition.degrees(self.x)
            self._latest = premises, degrees, least_squares(premises.factors(self.x, degrees), self.basis, self.y)
        return self._latest[1:]


class Schedule(NamedTuple):
    epochs: int
    step: float  # the first one
    keep: str  # the epoch with the most "evidence", or the lowest "rmse"
    patience: float = np.inf  # epochs without a better one before training ends


class Prior(NamedTuple):
    """A smoothing (within `premises`) and a ridge, with their misfit on some rows."""

    premises: Premises
    ridge: float
    misfit: float


class Run(NamedTuple):
    premises: Premises  # at the epoch kept
    best_epoch: int
    history: dict[str, np.ndarray]


class Learned(NamedTuple):
    system: Sugeno
    ridge: float
    run: Run


def learn(starts: Sequence[Premises], x: np.ndarray, y: np.ndarray, ridge: float | None, schedule: Schedule) -> Learned:
    """Train the sets and solve the consequents. `starts` differ in their smoothing; a ridge of None is chosen."""
    first = starts[0]
    rows = Rows(x, y, first)
    n_consequents = first.partition.n_rules * (1 + first.order * len(x))
    if ridge is not None:
        prior = choose_prior(starts, rows, ridge)
        run, ridge = hybrid_rule(prior.premises, rows, prior.ridge, schedule), prior.ridge
    elif min(len(y), n_consequents) <= SAMPLE_ROWS:
        run, ridge = _train_and_choose_ridge(starts, rows, schedule)
    else:
        run = _train_on_sample(starts, rows, schedule)

    _, problem = rows.pose(run.premises)
    if ridge is None:
        _, ridge = problem.choose_ridge(None)
    problem.solve(ridge)
    trend = np.linalg.lstsq(rows.trend_terms.T, y - problem.fitted(), rcond=1e-8)[0]
    problem.forget()
    return Learned(Sugeno(run.premises, problem, trend), ridge, run)


def _train_and_choose_ridge(starts: Sequence[Premises], rows: Rows, schedule: Schedule) -> tuple[Run, float]:
    """Train under the ridge that suits the starting sets, and again under a light one if that is heavy.

    A signal that the starting sets cannot express looks like noise to them. The ridge chosen is then so heavy that
    the sets never find the signal. The second run is kept only if the evidence for it is strong.
    """
    start = starts[0].partition
    before = choose_prior(starts, rows)
    run = hybrid_rule(before.premises, rows, before.ridge, schedule)
    after = choose_prior([run.premises], rows) if run.best_epoch > 1 else before

    light = LIGHT_RIDGE * ridge_unit(starts[0].factors(rows.x, start.degrees(rows.x)))
    if before.ridge <= light:
        return run, after.ridge
    second = hybrid_rule(starts[0], rows, light, schedule._replace(patience=PATIENCE))
    if second.best_epoch == 1:
        return run, after.ridge
    moved = second.premises.partition
    rival = choose_prior([replace(each, partition=moved) for each in starts], rows)
    misfit = after.misfit + price_of_move(start, run.premises.partition)
    if rival.misfit + price_of_move(start, moved) < misfit - STRONG_EVIDENCE:
        return second._replace(premises=rival.premises), rival.ridge
    return run, after.ridge


def _train_on_sample(starts: Sequence[Premises], rows: Rows, schedule: Schedule) -> Run:
    """Train the sets on rows spread evenly over the target's values, then finish on all. The history is the sample's.

    All rows choose the smoothing again, since the one that suited the starting sets may not suit the trained ones.
    Each is tried at the ridge that the sample gives it, which costs one solve and not a search.
    """
    by_target = np.lexsort([*rows.x, rows.y])
    taken = by_target[np.linspace(0, len(by_target) - 1, SAMPLE_ROWS).astype(int)]
    sample = Rows(rows.x[:, taken], rows.y[taken], starts[0])
    run, _ = _train_and_choose_ridge(starts, sample, schedule)
    priors = []
    for start in starts:
        trained = replace(start, partition=run.premises.partition)
        priors.append(choose_prior([trained], rows, choose_prior([trained], sample).ridge))
    best = min(priors, key=lambda prior: prior.misfit)
    step = 2 * run.history["step"][run.best_epoch - 1]  # longer, since so few are taken
    finish = Schedule(min(FINISHING_EPOCHS, schedule.epochs), step, schedule.keep)
    return run._replace(premises=hybrid_rule(best.premises, rows, best.ridge, finish).premises)


def choose_prior(candidates: Sequence[Premises], rows: Rows, ridge: float | None = None) -> Prior:
    """The first of the candidates with the most evidence, at the given ridge or at its own best one."""
    priors = []
    for premises in candidates:
        misfit, chosen = rows.pose(premises)[1].choose_ridge(ridge)
        priors.append(Prior(premises, chosen, misfit))
    least = min(prior.misfit for prior in priors)
    return next(prior for prior in priors if prior.misfit < least + 1e-3)


def hybrid_rule(premises: Premises, rows: Rows, ridge: float, schedule: Schedule) -> Run:
    """Each epoch solves the consequents, then moves the membership parameters a distance `step` down the gradient."""
    epochs, step, keep, patience = schedule
    start, n_rows = premises.partition, len(rows.y)
    records, recent_losses, best_score = [], [], np.inf
    for epoch in range(1, epochs + 1):
        degrees, problem = rows.pose(premises)
        problem.solve(ridge)
        recent_losses.append(problem.loss)
        if (factor := step_factor(recent_losses)) != 1:
            step, recent_losses = step * factor, recent_losses[-1:]
        rmse = np.sqrt(problem.residuals @ problem.residuals / n_rows)
        records.append((rmse, problem.loss / n_rows, step))

        score = np.log(rmse + 1e-12) if keep == "rmse" else problem.misfit + price_of_move(start, premises.partition)
        if score < best_score - 1e-6:
            best_score, best_epoch, best_premises = score, epoch, premises

        if epoch == epochs or epoch - best_epoch >= patience or problem.loss < 1e-14 * n_rows:
            break
        descent = premises.descent(rows.x, degrees, problem)
        length = np.linalg.norm(descent)
        if length <= 1e-6 * problem.loss:  # normalising would turn mere round-off into a full step
            break
        grains = np.round(descent * (step / length / STEP_GRAIN))
        premises = replace(premises, partition=premises.partition.moved(grains * STEP_GRAIN))
    return Run(best_premises, best_epoch, dict(zip(("rmse", "loss", "step"), np.array(records).T, strict=True)))


def step_factor(losses: Sequence[float]) -> float:
    """Jang's rule: lengthen the step after four falls in a row, shorten it after two rises each followed by a fall.

    >>> step_factor([5, 4, 3, 2, 1]), step_factor([3, 4, 2, 3, 1]), step_factor([5, 4, 3, 4, 1])
    (1.1, 0.9, 1.0)
    """
    moves = "".join("↓" if after < before * (1 - 1e-9) else "↑" for before, after in pairwise(losses[-5:]))
    return {"↓↓↓↓": 1.1, "↑↓↑↓": 0.9}.get(moves, 1.0)


def price_of_move(start: Partition, moved: Partition) -> float:
    """What moved sets add to the misfit. Were they free, a few noisy rows would bend them to their noise."""
    move = (moved.parameters - start.parameters).ravel()
    return move.size * np.log1p(move @ move / FREE_MOVE**2)
