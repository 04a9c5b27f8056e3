"""Showing whole tables and finished figures in a notebook, in a form that is the same on every run.

Each output says under ``mixlab`` in its metadata what it is. From that, a page anchors it and links to its files.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from html import escape
from numbers import Real
from pathlib import Path
from typing import Any

import cloudpickle
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from matplotlib.figure import Figure

from mixlab.report.drawing import Preview, draw, draw_pickled

type Digits = int | Mapping[str, int] | None

_being_drawn: list[tuple[tuple, Iterable[Preview], Callable[[Preview], None]]] = []


def number_text(value: Any, digits: int | None = None) -> str:
    """A table cell as text: floats to so many decimals, or as they are (at most six significant digits).

    >>> number_text(-0.001, 2), number_text(0.485), number_text(36, 2), number_text(float("nan"))
    ('0.00', '0.485', '36', '–')
    >>> number_text(28_200_612.0)
    '28200600'
    """
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{float(f'{value:.6g}'):z.12g}" if digits is None else f"{value:z.{digits}f}"
    return str(value)


def show_title(title: str) -> None:
    """Show the title that a page takes in place of the notebook's first heading."""
    _show_html(f"<p><b>{escape(title)}</b></p>", kind="title", text=title)


def show_table(table: pd.DataFrame, stem: str, caption: str, digits: Digits) -> None:
    """Show every row and column, numbers to the right and text to the left. `stem` is that of its CSV file."""
    header, columns = [], []
    for name, column in table.items():
        side = "right" if all(isinstance(value, Real) for value in column.dropna()) else "left"
        places = digits.get(name) if isinstance(digits, Mapping) else digits
        header.append(f'<th style="text-align:{side}">{escape(str(name))}</th>')
        columns.append([f'<td style="text-align:{side}">{escape(number_text(v, places))}</td>' for v in column])
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    html = f"<table>\n<thead><tr>{''.join(header)}</tr></thead>\n<tbody>\n{body}\n</tbody></table>"
    _show_html(
        f'<p class="caption">{caption}</p>\n<div class="table">{html}</div>', kind="table", stem=stem, caption=caption
    )


def show_figure(figure: Figure, path: Path, caption: str, description: str) -> None:
    """Save a figure at print resolution and show the same pixels at half of it.

    Under a command, which sets ``MIXLAB_DRAW_ASIDE``, nobody watches the outputs. A worker then draws the figure while
    the notebook goes on, and `finish_drawing` puts it in its place.
    """
    plt.close(figure)
    show = partial(_show_picture, stem=path.stem, caption=caption, description=description)
    if os.environ.get("MIXLAB_DRAW_ASIDE") and effective_n_jobs(None) > 1:
        style = {key: plt.rcParams[key] for key in plt.rcParams if key != "backend"}
        job = (cloudpickle.dumps(figure), style, path)
        with parallel_config("loky", inner_max_num_threads=1):  # calls that overlap cannot share a back end
            drawing = Parallel(return_as="generator")([delayed(draw_pickled)(*job)])
        place = display({"text/plain": description}, raw=True, display_id=True)
        _being_drawn.append((job, drawing, partial(show, place.update)))
    else:
        show(display, draw(figure, path))
    _show_html(f'<p class="caption">{caption}</p>', kind="caption")


def finish_drawing() -> None:
    """Wait for the figures that workers are drawing, and show each in its place."""
    while _being_drawn:
        job, drawing, show = _being_drawn.pop(0)
        try:
            (preview,) = drawing
        except RuntimeError:  # joblib stops every worker when any task fails
            preview = draw_pickled(*job)
        show(preview)


def _show_picture(show: Callable[..., Any], preview: Preview, stem: str, caption: str, description: str) -> None:
    about = {"kind": "figure", "stem": stem, "caption": caption}
    metadata = {"image/png": {"width": preview.width, "alt": description}, "mixlab": about}
    show({"image/png": preview.png}, metadata=metadata, raw=True)


def _show_html(html: str, **about: str) -> None:
    untouched = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    display({"text/html": untouched}, metadata={"mixlab": about}, raw=True)
