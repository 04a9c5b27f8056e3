"""Whether a study's rows were measured or generated."""

from pathlib import Path

# What each basis is called in a caption.
BASES = {
    "published": "From the paper's printed values.",
    "measured": "",
    "stand-in": "STAND-IN DATA: generated, not measured.",
    "schematic": "Schematic.",
}


def basis_of(data: object) -> str:
    """The basis of results from a notebook's `data` parameter. A stand-in stays one when it is passed by name.

    >>> basis_of(""), basis_of("data/silica_fume/mixes_stand_in.csv"), basis_of("stand_in/lab.csv")
    ('stand-in', 'stand-in', 'measured')
    """
    return "stand-in" if not data or "stand_in" in Path(str(data)).name else "measured"
