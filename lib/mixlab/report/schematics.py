"""Diagrams of a network, a neuron and an ANFIS, drawn on a given axes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Text

type Point = tuple[float, float]

_INK, _WIRE = "#333333", "#9a9a9a"
_INPUT, _HIDDEN, _OUTPUT = "#cfe6f5", "#fbe3b3", "#c4e8dc"
_MOST_DRAWN = 9  # a wider layer is drawn with a gap in it


def _canvas(ax: Axes, x: Point, y: Point) -> None:
    ax.set(xlim=x, ylim=y)
    ax.set_axis_off()


def _column(count: int) -> np.ndarray:
    """Heights of so many nodes one unit apart, top first, centred on zero."""
    return (count - 1) / 2 - np.arange(count)


def _label(ax: Axes, at: Point, text: str, side: int) -> None:
    """Text to the left (side -1) or the right (+1) of a node."""
    align = "left" if side > 0 else "right"
    ax.annotate(text, at, xytext=(13 * side, 0), textcoords="offset points", ha=align, va="center")


def draw_network(
    ax: Axes, sizes: Sequence[int], input_labels: Sequence[str] = (), output_labels: Sequence[str] = ()
) -> None:
    """A fully connected feed-forward network with ``sizes`` nodes per layer, inputs first and outputs last.

    A hidden layer of more than nine nodes is drawn with a gap; the count under each layer is always the true one.
    """
    last = len(sizes) - 1
    drawn = [size if k in (0, last) else min(size, _MOST_DRAWN) for k, size in enumerate(sizes)]
    heights = [_column(count) for count in drawn]
    for k, size in enumerate(sizes):
        if drawn[k] < size:
            heights[k] = heights[k][heights[k] != 0]
            ax.scatter([k] * 3, [-0.2, 0, 0.2], s=4, color=_INK, zorder=3)
    wires = [[(k, a), (k + 1, b)] for k, (left, right) in enumerate(pairwise(heights)) for a in left for b in right]
    ax.add_collection(LineCollection(wires, colors=_WIRE, linewidths=0.5, zorder=1))
    foot = -max(drawn) / 2 - 0.1
    for k, column in enumerate(heights):
        name, colour = ("Input", _INPUT) if k == 0 else ("Output", _OUTPUT) if k == last else ("Hidden", _HIDDEN)
        ax.scatter([k] * len(column), column, s=260, color=colour, edgecolors=_INK, linewidths=0.8, zorder=2)
        ax.text(k, foot, f"{name} ({sizes[k]})", ha="center", va="top")
    for k, side, labels in ((0, -1, input_labels), (last, 1, output_labels)):
        for height, text in zip(heights[k], labels, strict=False):
            _label(ax, (k, height), text, side)
    _canvas(ax, (-0.25, last + 0.25), (foot - 0.6, max(drawn) / 2))


def _node(ax: Axes, at: Point, text: str, colour: str, shape: str = "circle") -> Text:
    box = {"boxstyle": f"{shape},pad=0.45", "facecolor": colour, "edgecolor": _INK, "linewidth": 0.8}
    return ax.text(*at, text, ha="center", va="center", bbox=box, zorder=2)


def _arrow(ax: Axes, start: Text, end: Text, text: str = "") -> None:
    """An arrow from the edge of one node to the edge of another, with optional text on its middle."""
    ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
    style = {"arrowstyle": "-|>", "color": _WIRE, "linewidth": 0.9, **ends}
    ax.annotate("", end.get_position(), start.get_position(), arrowprops=style, zorder=3)
    if text:
        x, y = np.mean([start.get_position(), end.get_position()], axis=0)
        ax.text(x, y, text, ha="center", va="center", bbox={"color": "white", "pad": 1.5}, zorder=4)


def draw_neuron(ax: Axes) -> None:
    """One logistic neuron: three weighted inputs and a bias are summed, and the sum is squashed."""
    total = _node(ax, (1.2, 0), "t = Σ wᵢxᵢ + b", _HIDDEN, "round")
    for height, index in zip(_column(3), "₁₂₃", strict=True):
        _arrow(ax, _node(ax, (0, height), f"x{index}", _INPUT), total, f"w{index}")
    _arrow(ax, _node(ax, (1.2, 1), "b", "white"), total)
    squash = _node(ax, (2.4, 0), "1 / (1 + exp(−t))", _HIDDEN, "round")
    _arrow(ax, total, squash)
    _arrow(ax, squash, _node(ax, (3.4, 0), "y", _OUTPUT))
    t = np.linspace(-6, 6, 50)
    ax.plot(2.4 + t / 20, 0.5 + 0.7 / (1 + np.exp(-t)), color=_INK, linewidth=1.2)
    for x, name in ((0, "Inputs"), (1.2, "Weighted sum"), (2.4, "Logistic function"), (3.4, "Output")):
        ax.text(x, -1.5, name, ha="center", va="top")
    _canvas(ax, (-0.3, 3.7), (-1.8, 1.4))


def draw_anfis(ax: Axes) -> None:
    """The five layers of a two-input, two-rule Sugeno ANFIS (Jang 1993). Square nodes hold fitted parameters."""
    inputs = [_node(ax, (0, y), name, _INPUT) for y, name in ((1, "x₁"), (-1, "x₂"))]
    names = ("A₁", "A₂", "B₁", "B₂")
    sets = [_node(ax, (1, y), name, _HIDDEN, "square") for y, name in zip(_column(4), names, strict=True)]
    firing = [_node(ax, (2, y), name, "white") for y, name in ((1, "w₁"), (-1, "w₂"))]
    shares = [_node(ax, (3, y), name, "white") for y, name in ((1, "v₁"), (-1, "v₂"))]
    outputs = [_node(ax, (4, y), name, _HIDDEN, "square") for y, name in ((1, "v₁z₁"), (-1, "v₂z₂"))]
    total = _node(ax, (5, 0), "z", _OUTPUT)
    for k, fuzzy_set in enumerate(sets):
        _arrow(ax, inputs[k // 2], fuzzy_set)
        _arrow(ax, fuzzy_set, firing[k % 2])
    for weight, share, output in zip(firing, shares, outputs, strict=True):
        for each in shares:
            _arrow(ax, weight, each)
        _arrow(ax, share, output)
        _arrow(ax, output, total)
    layers = (
        "Inputs",
        "1 Memberships\nAᵢ(x₁), Bᵢ(x₂)",
        "2 Rules\nwᵢ = AᵢBᵢ",
        "3 Shares\nvᵢ = wᵢ / Σw",
        "4 Consequents\nzᵢ = pᵢx₁ + qᵢx₂ + rᵢ",
        "5 Output\nz = Σ vᵢzᵢ",
    )
    for x, name in enumerate(layers):
        ax.text(x, -2.1, name, ha="center", va="top")
    _canvas(ax, (-0.3, 5.4), (-2.8, 1.9))
