"""The part of the report that describes a chosen model. For the automatic model, each function gives nothing."""

lazy from mixlab.lab.analysis.chosen.description import describe
lazy from mixlab.lab.analysis.chosen.statements import equations, symbols
lazy from mixlab.lab.analysis.chosen.wording import methods

__all__ = ["describe", "equations", "methods", "symbols"]
