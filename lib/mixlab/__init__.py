"""Reproducible notebooks and fast small-data models for asphalt, mortar and concrete mixes."""

lazy from mixlab.errors import InputError
lazy from mixlab.evaluation.makima import makima
lazy from mixlab.evaluation.metrics import scores
lazy from mixlab.evaluation.splits import mix_folds, row_folds
lazy from mixlab.evaluation.validation import out_of_fold
lazy from mixlab.io.tables import read_table
lazy from mixlab.lab.model.auto import AutoRegressor
lazy from mixlab.models.anfis.regressor import AnfisRegressor
lazy from mixlab.models.network.regressor import NetworkRegressor

__all__ = [
    "AnfisRegressor",
    "AutoRegressor",
    "InputError",
    "NetworkRegressor",
    "makima",
    "mix_folds",
    "out_of_fold",
    "read_table",
    "row_folds",
    "scores",
]
