"""The plain models that any other has to beat. Each takes raw units and one or several outputs."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from mixlab.models.gaussian_process import THOROUGH, GaussianProcess, Prior

_MATERN = [Prior("matern52", variance=1.0, length=2.0)]


def linear() -> Pipeline:
    """Least squares on the inputs.

    >>> linear().fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(3)
    array([7.])
    """
    return make_pipeline(StandardScaler(), LinearRegression())


def quadratic() -> Pipeline:
    """A second-order response surface, with each output's ridge chosen by leave-one-out on the training rows."""
    ridge = RidgeCV(alphas=np.logspace(-4, 4, 33), alpha_per_target=True, gcv_mode="svd")  # one factorisation for all
    return make_pipeline(StandardScaler(), PolynomialFeatures(2, include_bias=False), ridge)


def gaussian_process() -> Pipeline:
    """A Gaussian process per output: Matérn 5/2 with a length scale per input, plus noise."""
    return make_pipeline(StandardScaler(), ProcessPerOutput())


class ProcessPerOutput(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """One Gaussian process for each output, as an estimator on standardised inputs."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, outputs = validate_data(self, X, y, multi_output=True, y_numeric=True, dtype=float)
        self.output_shape_ = outputs.shape[1:]
        self.scaler_ = StandardScaler()
        columns = self.scaler_.fit_transform(outputs.reshape(len(outputs), -1)).T
        mixes = np.arange(len(inputs))
        self.processes_ = [GaussianProcess.fit(_MATERN, inputs, column, mixes, None, THOROUGH)[0] for column in columns]
        self.weights_ = list(map(GaussianProcess.weights, self.processes_, columns, strict=True))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False, dtype=float)
        columns = np.column_stack([p.mean(inputs, w) for p, w in zip(self.processes_, self.weights_, strict=True)])
        return self.scaler_.inverse_transform(columns).reshape(-1, *self.output_shape_)
