"""The feed-forward network as a scikit-learn estimator."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mixlab.errors import InputError
from mixlab.models.network.layers import ACTIVATIONS, Pass, forward, nguyen_widrow, unpack, with_ones
from mixlab.models.network.solves import SOLVES, Solve, choose_solve
from mixlab.models.network.trainers import Epoch, gradient_descent, levenberg_marquardt, train
from mixlab.models.scaling import Scale
from mixlab.models.settings import check_choice, check_counts, check_number, check_seed
from mixlab.models.threads import one_thread

STACK_CELLS = 2**16  # signals held at once when several networks are run together


class NetworkRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A network with any number of hidden layers and linear outputs. It takes raw units and scales inside `fit`.

    Parameters
    ----------
    hidden_layer_sizes : units in each hidden layer
    activation : "tanh", "logistic" or "elu"
    trainer : "bayesian" (Levenberg-Marquardt with Bayesian regularisation), "lm" (without), or "momentum"
    max_epochs : most epochs to train for
    random_state : seed of the Nguyen-Widrow starting weights
    scaling : "range" (−1 … 1) or "standard" (z-scores), for inputs and targets
    mu : starting damping; by default 0.005 for "bayesian" and 0.001 for "lm"
    learning_rate, momentum : for the "momentum" trainer
    patience : epochs without a new lowest error on the set given to `fit` before training stops
    tol : "bayesian" stops when γ and the objective move by less than this fraction in 20 epochs
    noise_floor : least noise variance for "bayesian", as a fraction of the targets' variance
    solve : "auto" takes the fastest of "dense", "schur" and "residual", which give the same steps

    Attributes
    ----------
    weights_ : all weights and biases, in scaled units; `layers_` holds them as (fan-in + 1, fan-out) matrices
    x_scale_, y_scale_ : the scaling, each with an `offset` and a `width`
    n_parameters_, effective_parameters_ : P, and MacKay's γ (P when there is no regularisation)
    n_epochs_ : epochs run
    stop_reason_ : "converged", "min_gradient", "mu_max", "validation", "diverged" or "max_epochs"
    history_ : per epoch from 0, arrays "mse" (scaled units), "gradient", "gamma", "mu", "decay" (α/β) and,
        with early stopping, "validation_mse"

    Examples
    --------
    >>> days = np.array([[1], [3], [7], [14], [28], [56], [91]])
    >>> model = NetworkRegressor((3,)).fit(np.log(days), 10 + 8 * np.log(days[:, 0]))
    >>> model.predict(np.log([[20]])).round()
    array([34.])
    """

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (21,),
        activation: str = "tanh",
        trainer: str = "bayesian",
        max_epochs: int = 1000,
        random_state: int | None = 0,
        *,
        scaling: str = "range",
        mu: float | None = None,
        learning_rate: float = 0.01,
        momentum: float = 0.9,
        patience: int = 6,
        tol: float = 2e-3,
        noise_floor: float = 1e-4,
        solve: str = "auto",
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.trainer = trainer
        self.max_epochs = max_epochs
        self.random_state = random_state
        self.scaling = scaling
        self.mu = mu
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.patience = patience
        self.tol = tol
        self.noise_floor = noise_floor
        self.solve = solve

    @one_thread
    def fit(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> Self:
        """Train on (X, y). Given X_val and y_val, stop early on them and keep the weights that suit them best."""
        self._check_settings()
        if (X_val is None) != (y_val is None):
            raise InputError("Early stopping needs both X_val and y_val.")
        X, Y = self._checked(X, y, reset=True)
        self._one_dimensional = np.asarray(y).ndim == 1
        scale = Scale.standard if self.scaling == "standard" else Scale.range
        self.x_scale_, self.y_scale_ = scale(X), scale(Y)
        X, Y = self.x_scale_.apply(X), self.y_scale_.apply(Y)
        sizes = [X.shape[1], *np.ravel(self.hidden_layer_sizes).tolist(), Y.shape[1]]

        validation_mse = None
        if X_val is not None:
            X_val, Y_val = self._checked(X_val, y_val, reset=False)
            if Y_val.shape[1] != Y.shape[1]:
                raise InputError(f"y has {Y.shape[1]} columns but y_val has {Y_val.shape[1]}.")
            validation_mse = partial(self._mse, sizes, self.x_scale_.apply(X_val), self.y_scale_.apply(Y_val))

        kept, self.history_ = train(self._epochs(sizes, X, Y), self.max_epochs, validation_mse, self.patience)
        self.weights_, self.layers_ = kept.weights, unpack(kept.weights, sizes)
        self.n_parameters_, self.effective_parameters_ = len(kept.weights), float(kept.gamma)
        self.n_epochs_, self.stop_reason_ = len(self.history_["mse"]) - 1, kept.stop_reason
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predictions in the targets' units, shaped like the y given to `fit`."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        predicted = self.y_scale_.undo(forward(self.layers_, self.x_scale_.apply(X), self.activation))
        return predicted[:, 0] if self._one_dimensional else predicted

    def _check_settings(self) -> None:
        check_counts("hidden_layer_sizes", self.hidden_layer_sizes)
        check_choice("activation", self.activation, ACTIVATIONS)
        check_choice("trainer", self.trainer, ["bayesian", "lm", "momentum"])
        check_number("max_epochs", self.max_epochs, 0, whole=True)
        check_seed("random_state", self.random_state)
        check_choice("scaling", self.scaling, ["range", "standard"])
        check_number("mu", self.mu, 1e-20, also=(None,))
        check_number("learning_rate", self.learning_rate, 1e-20)
        check_number("momentum", self.momentum, 0, 0.9999)
        check_number("patience", self.patience, 1, whole=True)
        check_number("tol", self.tol, 0)
        check_number("noise_floor", self.noise_floor, 1e-20)
        check_choice("solve", self.solve, ["auto", *SOLVES])

    def _checked(self, X: Any, y: Any, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y, dtype=float, order="C", multi_output=True, y_numeric=True, reset=reset)
        # validate_data looks for NaN before it converts y, and so lets None through.
        return X, check_array(y.reshape(len(X), -1), dtype=float, order="C", input_name="y")

    def _mse(self, sizes: list[int], X: np.ndarray, Y: np.ndarray, stack: np.ndarray) -> np.ndarray:
        """The mean squared error of each weight vector in the stack."""
        parts = np.array_split(stack, min(len(stack), 1 + len(stack) * len(X) * max(sizes) // STACK_CELLS))
        errors = (forward(unpack(part, sizes), X, self.activation) - Y for part in parts)
        return np.concatenate([np.mean(each**2, axis=(1, 2)) for each in errors])

    def _epochs(self, sizes: list[int], X: np.ndarray, Y: np.ndarray) -> Iterator[Epoch]:
        inputs, targets = with_ones(X), np.ascontiguousarray(Y.T)
        start = nguyen_widrow(X, sizes, self.activation, check_random_state(self.random_state))

        if self.trainer == "momentum":
            current = start.copy()  # one pass serves every epoch: on a small table, making a pass is much of its cost
            reused = Pass(unpack(current, sizes), inputs, self.activation)

            def mse_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
                current[:] = weights
                reused.run()
                residuals = reused.outputs - targets
                mse = float(np.vdot(residuals, residuals)) / residuals.size
                return mse, reused.backpropagate(residuals) * (2 / residuals.size)

            return gradient_descent(mse_and_gradient, start, self.learning_rate, self.momentum)

        linearise = SOLVES[choose_solve(self.solve, sizes, len(X))]

        def evaluate(weights: np.ndarray) -> tuple[np.ndarray, Callable[[], Solve]]:
            network = Pass(unpack(weights, sizes), inputs, self.activation)
            residuals = network.outputs - targets
            return residuals, partial(linearise, network, residuals, weights)

        if self.trainer == "lm":
            return levenberg_marquardt(evaluate, start, self.mu or 0.001)
        floor = self.noise_floor * max(float(Y.var(axis=0).mean()), 1e-6)
        return levenberg_marquardt(evaluate, start, self.mu or 0.005, noise_floor=floor, tol=self.tol)
