"""The papers' methods on a user's own sheet: plan, model, analysis, design and export."""

# Python binds the folder `design` here on its first import. That must come before the function takes the name.
import mixlab.lab.design  # noqa: F401
lazy from mixlab.lab.design.assessment import assess
lazy from mixlab.lab.design.optimum import design
lazy from mixlab.lab.design.specification import read_specification
lazy from mixlab.lab.export.exporting import export_model
lazy from mixlab.lab.model.chosen.surface import SurfaceRegressor
lazy from mixlab.lab.model.mix_model import MixModel
lazy from mixlab.lab.model.model_file import load_model, save_model

__all__ = [
    "MixModel",
    "SurfaceRegressor",
    "assess",
    "design",
    "export_model",
    "load_model",
    "read_specification",
    "save_model",
]
