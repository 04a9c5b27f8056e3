"""Generated rows in place of the 156 literature rows of the volcanic ash database. None is a measurement.

The levels and the law's constants follow the means, spreads and ranges of the paper's Table 6, and no model score.
Given to the notebook with ``-p data``, they run the paper's models at full size, on all five inputs.
"""

from itertools import product

import numpy as np
import pandas as pd

from mixlab.datasets.volcanic_ash import AGE, ASH, INPUTS, STRENGTH, SUBSET, TEMPERATURE, WATER

SCATTER = 0.06  # standard deviation of the logarithm of strength about the law

# Six invented test series, each a full grid of ash, curing temperature, age, water/binder and sand/binder.
_SERIES = (
    ((0, 10, 30, 40), (24, 40, 60), (1, 3, 7, 28, 90), (0.47,), (3.0,)),
    ((20, 50), (24, 60), (3, 7, 28, 90), (0.47,), (3.0,)),
    ((10, 20, 30), (24,), (1, 3, 7, 14, 28, 90), (0.35,), (3.0,)),
    ((10, 15, 25, 35, 45), (20,), (2, 7, 28, 90), (0.50,), (3.0,)),
    ((5, 10, 20, 25, 30), (24,), (3, 7, 14, 28, 56, 90), (0.48,), (3.0,)),
    ((0, 20, 30), (24,), (3, 7, 28, 120), (0.48,), (2.75,)),
)


def strength_law(rows: pd.DataFrame) -> pd.Series:
    """Strength in MPa = 45 · (0.47 / (w/b))^0.6 · (1 − 0.007 · ash %) · t / (t + 8).

    t is the equivalent age in days at 20 °C, age · exp(2500 · (1/293 − 1/(273 + temperature))). Sand has no effect.
    """
    days = rows[AGE] * np.exp(2500 * (1 / 293 - 1 / (273 + rows[TEMPERATURE])))
    return 45 * (0.47 / rows[WATER]) ** 0.6 * (1 - 0.007 * rows[ASH]) * days / (days + 8)


def literature_stand_in(seed: int = 0) -> pd.DataFrame:
    """The law plus scatter on 156 rows, a random third of them, even in water/binder and age, for testing."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame([*product(*levels) for levels in _SERIES], columns=INPUTS)
    rows[STRENGTH] = (strength_law(rows) * rng.lognormal(0, SCATTER, len(rows))).round(1)
    place = rows.sample(frac=1, random_state=rng).sort_values([WATER, AGE], kind="stable").index.argsort()
    rows[SUBSET] = np.where(place % 3 == 2, "testing", "training")
    return rows
