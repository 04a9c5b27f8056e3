"""The figures of the volcanic ash notebook.

A `run` holds one model's predictions: a row per mortar, with its subset, its strength and the prediction.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.base import BaseEstimator

from mixlab.datasets.volcanic_ash import AGE, ASH, INPUTS, STRENGTH, SUBSET, SUBSETS, TEMPERATURE, WATER
from mixlab.report.plots import COLOURS, MARKERS, WIDTH, contour_levels, importance_bars, log_axis, panels, parity
from mixlab.report.schematics import draw_anfis, draw_network, draw_neuron

PREDICTED = "Predicted (MPa)"
_ERROR = "Absolute error (MPa)"
_MAP_ORDER = [AGE, ASH, TEMPERATURE, WATER]
_MAPS, _MAP_STEPS = 5, 15


def _input_axis(ax: Axes, values: pd.Series) -> None:
    ax.set_xlabel(str(values.name))
    if values.name == AGE:
        usual = [age for age in (1, 3, 7, 28, 91, 365) if values.min() <= age <= values.max()]
        log_axis(ax, usual if len(usual) > 1 else [values.min(), values.max()])


def strength_curves(cubes: pd.DataFrame) -> Figure:
    """Table 7: strength against age, with a line per mix and a panel per curing temperature."""
    figure, axes = panels(1, 3, height=2.5, sharey=True)
    for ax, (temperature, cured) in zip(axes, cubes.groupby(TEMPERATURE), strict=True):
        for (mix, series), marker in zip(cured.groupby("Mix"), MARKERS, strict=False):
            label = f"{mix}: {series[ASH].iloc[0]} % ash"
            ax.plot(series[AGE], series[STRENGTH], marker=marker, label=label)
        _input_axis(ax, cured[AGE])
        ax.set_title(f"Cured at {temperature} °C")
        ax.grid(axis="y")
    axes[0].set_ylabel(STRENGTH)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def network(layers: Sequence[int]) -> Figure:
    """Figure 2."""
    figure, ax = panels(height=2.5)
    draw_network(ax, [4, *layers, 1], INPUTS[:4], [STRENGTH])
    return figure


def neuron() -> Figure:
    """Figure 3."""
    figure, ax = panels(height=2.1)
    draw_neuron(ax)
    return figure


def anfis() -> Figure:
    """Figure 4."""
    figure, ax = panels(height=2.6)
    draw_anfis(ax)
    return figure


def surfaces(model: BaseEstimator, X: pd.DataFrame) -> pd.DataFrame:
    """A model's predictions over the first five pairs of inputs, the others at their medians, indexed by "Map"."""
    meshes = {}
    for pair in list(combinations(X.filter(_MAP_ORDER), 2))[:_MAPS]:
        spans = {name: (X[name].min(), X[name].max(), _MAP_STEPS) for name in pair}
        steps = [np.geomspace(*span) if name == AGE else np.linspace(*span) for name, span in spans.items()]
        mesh = pd.MultiIndex.from_product(steps, names=pair).to_frame(index=False)
        meshes[" by ".join(pair)] = mesh.assign(**X.drop(columns=list(pair)).median())[X.columns]
    points = pd.concat(meshes, names=["Map"]).droplevel(1)
    return points.assign(**{PREDICTED: model.predict(points)})


def contour_maps(maps: pd.DataFrame, X: pd.DataFrame) -> Figure:
    """Each map of `surfaces`, with a dot at every tested pair of values."""
    parts = maps.groupby("Map", sort=False)
    rows, columns = 1 + (len(parts) > 3), min(len(parts), 3)
    figure, axes = panels(rows, columns, height=2.4, width=WIDTH if columns > 1 else 4, squeeze=False)
    levels = contour_levels(maps[PREDICTED])
    for ax, (name, points) in zip(axes.flat, parts, strict=False):
        across, up = str(name).split(" by ")
        surface = points.pivot(index=up, columns=across, values=PREDICTED)
        filled = ax.contourf(surface.columns, surface.index, surface, levels)
        tested = X[[across, up]].drop_duplicates()
        ax.scatter(tested[across], tested[up], 8, "white", edgecolors="0.2", lw=0.4, clip_on=False, zorder=3)
        _input_axis(ax, X[across])
        ax.set_ylabel(up)
        held = points.filter(_MAP_ORDER).drop(columns=[across, up]).iloc[0]
        ax.set_title("\n".join(f"{other.replace('Curing t', 'T')}: {value:g}" for other, value in held.items()), size=8)
    for ax in axes.flat[len(parts) :]:
        ax.set_visible(False)
    figure.colorbar(filled, ax=axes, label=STRENGTH, aspect=20 * rows)
    return figure


def _by_subset(run: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each subset's rows in order of strength, with their absolute errors and their places in that order."""
    ordered = run.assign(**{SUBSET: pd.Categorical(run[SUBSET], SUBSETS)}).sort_values([SUBSET, STRENGTH])
    ordered[_ERROR] = (ordered[PREDICTED] - ordered[STRENGTH]).abs()
    ordered.index = pd.RangeIndex(1, len(run) + 1)
    return {str(name): part for name, part in ordered.groupby(SUBSET, observed=True)}


def regression_panels(run: pd.DataFrame, model: str) -> Figure:
    """Predicted against measured strength with the least-squares line, a panel per subset."""
    parts, values = _by_subset(run), run[[STRENGTH, PREDICTED]].to_numpy()
    limits = values.min() - 3, values.max() + 3
    figure, axes = panels(1, len(parts), height=2.65, squeeze=False)
    for ax, (subset, part) in zip(axes[0], parts.items(), strict=True):
        actual, predicted = part[STRENGTH], part[PREDICTED]
        ax.set(xlim=limits, ylim=limits)
        parity(ax, actual, predicted, "", score=f"RMSE = {np.sqrt((part[_ERROR] ** 2).mean()):.1f} MPa")
        if actual.nunique() > 1:
            ends = [actual.min(), actual.max()]
            ax.plot(ends, np.polyval(np.polyfit(actual, predicted, 1), ends), "--", color=COLOURS[1])
        ax.set(title=f"{model}, {subset}", xlabel=STRENGTH, ylabel=PREDICTED)
    return figure


def error_stripes(run: pd.DataFrame, model: str, largest: float) -> Figure:
    """A stripe per row, from white for no error to dark red for the `largest`."""
    parts = _by_subset(run)
    figure, ax = panels(height=1.9)
    for k, part in enumerate(parts.values()):
        edges = np.linspace(0, 100, len(part) + 1)
        stripes = ax.pcolormesh(edges, [-k - 0.42, -k + 0.42], [part[_ERROR]], cmap="Reds", vmin=0, vmax=largest)
    ax.set_yticks(-np.arange(len(parts)), list(parts))
    ax.set(title=model, xlabel="Rows from weakest to strongest (%)")
    figure.colorbar(stripes, ax=ax, label=_ERROR)
    return figure


def row_traces(run: pd.DataFrame, model: str) -> Figure:
    """Strength, prediction and absolute error of every row."""
    parts = _by_subset(run)
    rows = pd.concat(parts.values())
    figure, ax = panels(height=2.6)
    size = 7 if len(rows) < 80 else 3
    ax.plot(rows[STRENGTH], "_", ms=size, label="Strength")
    ax.plot(rows[PREDICTED], ".", ms=size, label="Predicted")
    ax.stairs(rows[_ERROR], np.arange(len(rows) + 1) + 0.5, fill=True, color="0.6", label="Absolute error")
    for subset, part in parts.items():
        ax.axvline(part.index[0] - 0.5, color="0.8", lw=0.8, zorder=0)
        ax.text(np.mean(part.index), 1, subset, transform=ax.get_xaxis_transform(), ha="center", va="top", size=7.5)
    ax.set(title=model, ylabel=STRENGTH, xlim=(0.5, len(rows) + 0.5), ymargin=0.14)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("Rows, from weakest to strongest in each subset")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def importance_shares(ranking: pd.DataFrame) -> Figure:
    """Figure 13, from its inputs and their shares."""
    figure, ax = panels(height=1.6, width=5)
    importance_bars(ax, ranking.set_axis(["input", "importance"], axis=1), "Share of the total importance (%)")
    ax.bar_label(ax.containers[0], fmt="%.2f", padding=2)
    return figure
