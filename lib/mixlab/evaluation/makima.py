"""Modified Akima ("makima") interpolation on a two-dimensional grid.

Each cell is a bicubic Hermite patch. The slopes at a node are weighted means of the divided differences on either side,
and its cross derivative is the mean of the four surrounding cells' mixed differences under the same weights
(Akima, Communications of the ACM 17(1), 18-20, 1974). Two one-dimensional passes would not do: the weights depend on
the values, so the result would depend on which axis went first.
"""

import numpy as np
from numpy.typing import ArrayLike

from mixlab.errors import InputError


def makima(x: ArrayLike, y: ArrayLike, values: ArrayLike, points: ArrayLike) -> np.ndarray:
    """Interpolate ``values`` (nx, ny, ...), given on the rising levels ``x`` and ``y``, at ``points`` (n, 2).

    Returns (n, ...): each trailing entry is a surface of its own. Points outside the grid are refused.
    A plateau stays flat, where a cubic spline would overshoot:

    >>> step = [[0, 0], [0, 0], [0, 0], [1, 1], [1, 1], [1, 1]]
    >>> makima(range(6), [0, 1], step, [(1.5, 0.3), (2.5, 0.3), (3.5, 0.3)]).round(3)
    array([0. , 0.5, 1. ])
    """
    x, y, values, points = (np.asarray(a, dtype=float) for a in (x, y, values, points))
    if values.shape[:2] != (len(x), len(y)):
        raise InputError(f"A grid of {len(x)} by {len(y)} levels cannot hold values of shape {values.shape}.")
    if points.shape[1:] != (2,):
        raise InputError(f"The points must be a list of (x, y) pairs, not an array of shape {points.shape}.")
    if not np.isfinite(values).all():
        raise InputError("Makima needs a value at every node of the grid.")
    i, along_x = _hermite_basis(x, points[:, 0])
    j, along_y = _hermite_basis(y, points[:, 1])
    nodes = _node_derivatives(x, y, values.reshape(len(x), len(y), -1))
    corners = nodes[:, :, i[:, :, None], j[:, None, :]]
    patches = np.einsum("pna,qnb,pqnabk->nk", along_x, along_y, corners)
    return patches.reshape(len(points), *values.shape[2:])


def _hermite_basis(levels: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two nodes around each point (n, 2), and the weights of their values and of their slopes (2, n, 2)."""
    if len(levels) < 2 or not (np.diff(levels) > 0).all():
        raise InputError("Makima needs at least two levels on each axis, in rising order.")
    slack = 1e-9 * (levels[-1] - levels[0])  # 0.1 + 0.2 is on an edge at 0.3
    inside = (at >= levels[0] - slack) & (at <= levels[-1] + slack)
    if not inside.all():
        raise InputError(
            f"Cannot interpolate at {at[~inside][0]:g}: the grid runs from {levels[0]:g} to {levels[-1]:g}."
        )
    left = np.searchsorted(levels[1:-1], at, side="right")
    width = np.diff(levels)[left]
    t = (at - levels[left]) / width
    values = [(1 + 2 * t) * (1 - t) ** 2, (3 - 2 * t) * t**2]
    slopes = [width * t * (1 - t) ** 2, width * (t - 1) * t**2]
    return np.column_stack([left, left + 1]), np.array([values, slopes]).swapaxes(1, 2)


def _node_derivatives(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """[[z, ∂z/∂y], [∂z/∂x, ∂²z/∂x∂y]] at the nodes, of shape (2, 2, nx, ny, surfaces)."""
    by_x = np.diff(z, axis=0) / np.diff(x)[:, None, None]
    by_y = np.diff(z, axis=1) / np.diff(y)[None, :, None]
    mixed = np.diff(by_x, axis=1) / np.diff(y)[None, :, None]
    share_x, share_y = _share_before(by_x, 0), _share_before(by_y, 1)
    before, after = _sides(mixed, 0)
    cross = share_x * _blend(before, share_y, 1) + (1 - share_x) * _blend(after, share_y, 1)
    return np.array([[z, _blend(by_y, share_y, 1)], [_blend(by_x, share_x, 0), cross]])


def _sides(differences: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """The difference before and the one after each node. Past an edge, they continue in a straight line."""
    widths = [(int(k == axis),) * 2 for k in range(differences.ndim)]
    padded = np.pad(differences, widths, mode="reflect", reflect_type="odd")
    return np.delete(padded, -1, axis), np.delete(padded, 0, axis)


def _blend(differences: np.ndarray, share_before: np.ndarray, axis: int) -> np.ndarray:
    before, after = _sides(differences, axis)
    return share_before * before + (1 - share_before) * after


def _share_before(differences: np.ndarray, axis: int) -> np.ndarray:
    """The weight of the difference before each node: the rougher the far side, the more the near one counts.

    Roughness is |δ₂ − δ₁| + |δ₂ + δ₁| / 2. The second term is the modification, which keeps plateaus flat.
    """
    d = np.moveaxis(differences, axis, 0)
    for _ in range(2):
        before, after = _sides(d, 0)
        d = np.concatenate([before, after[-1:]])
    roughness = abs(d[1:] - d[:-1]) + abs(d[1:] + d[:-1]) / 2  # with np.abs, mypy takes a minute here
    total = roughness[:-2] + roughness[2:]
    share = np.divide(roughness[2:], total, out=np.full_like(total, 0.5), where=total > 0)
    return np.moveaxis(share, 0, axis)
